// Streams and the standard exceptions.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <random>
#include <sstream>
#include <stdexcept>
#include <typeinfo>
#include <vector>
using namespace std;

struct Mine : runtime_error {
  using runtime_error::runtime_error;
};

template <class F> void attempt(F action) {
  try {
    action();
  } catch (const exception &error) {
    cout << error.what() << endl;
  }
}

int main() {
  ios::sync_with_stdio(false), cin.tie(nullptr);
  string word, line;
  getline(cin >> word >> ws, line);
  cout << word << '|' << line << '|' << bool(cin >> word) << cin.eof() << '\n';
  cout << setw(5) << 3 << left << setfill('.') << setw(4) << "a" << 1e-7 << ' ' << fixed << setprecision(2) << 1.0 / 3;
  cout << hex << showbase << uppercase << ' ' << 255 << ' ' << -1 << dec << boolalpha << ' ' << true << endl;

  stringstream both;
  both << -12 << " 2.5e1,x 99999999999 " << string("end");
  int small, large;
  double real;
  char letter, text[4];
  (both >> small >> real).ignore(9, ',') >> letter >> large;
  cout << small << ' ' << real << letter << large << both.fail() << ' ' << both.str() << '\n';
  both.clear(), both >> text;
  cout << text << '\n';

  ofstream("made") << 1 << "\ntwo\n";
  ifstream file("made");
  while (file.getline(text, sizeof text)) cout << text << file.gcount();
  cout << ifstream("input").rdbuf() << ifstream("absent").is_open() << '\n';

  attempt([] { throw Mine("mine " + to_string(1)); });
  attempt([] { (void)vector<int>().at(1); });
  attempt([] { stoi("x"); });
  list<int> numbers{3, 1, 2}, others{9};
  numbers.sort(), numbers.reverse(), numbers.swap(others);
  for (int number : others) cout << number;
  cout << numbers.front() << typeid(int).name() << random_device()() * 0 << endl;
}
