#include <algorithm>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

struct Noisy {
  const char *name;
  Noisy(const char *name) : name(name) { std::cout << "+" << name; }
  ~Noisy() { std::cout << "-" << name; }
} global("global");

struct Shape { virtual ~Shape() = default; virtual int sides() const = 0; };
struct Tagged { long tag = 7; virtual ~Tagged() = default; };
struct Square : Tagged, Shape { int sides() const override { return 4; } };

static void fail() {
  Noisy local("local");
  try { throw Square(); } catch (int) { std::cout << "wrong"; } catch (const Tagged &) { throw; }
}

int main() {
  try { fail(); } catch (const Shape &shape) { std::cout << shape.sides() << dynamic_cast<const Tagged &>(shape).tag; }
  std::vector<std::unique_ptr<int>> numbers;
  for (int i = 0; i < 40; i++) numbers.push_back(std::make_unique<int>(i * 7 % 11));
  std::sort(numbers.begin(), numbers.end(), [](auto &a, auto &b) { return *a > *b; });
  std::string text = "a string that is too long";
  text += " to be kept in place";
  std::function<double(int)> half = [&](int x) { return x / 2.0; };
  std::variant<int, float> either = 1;
  either = 2.5f;
  std::map<int, int> sorted;
  std::unordered_map<std::string, int> hashed;
  for (int i = 0; i < 300; i++) i % 3 == 2 ? sorted.erase(i * 31 % 47) : sorted[i * 17 % 47] += ++hashed[std::string(1, 'a' + i % 23)];
  std::list<int> backwards;
  for (auto at = sorted.rbegin(); at != sorted.rend(); ++at) backwards.push_back(at->second);
  backwards.pop_front();
  for (auto [key, count] : sorted) std::cout << key << ':' << count << ' ';
  for (int count : backwards) std::cout << count << ' ';
  static Noisy once("once");
  std::cout << ' ' << *numbers[0] << ' ' << text << ' ' << half(3) << ' ' << std::get<float>(either) << std::endl;
}
