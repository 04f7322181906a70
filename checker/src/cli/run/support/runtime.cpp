// What libstdc++ does not have in its headers of the standard exceptions, of type information and of `std::list`.
#include <bits/functexcept.h>
#include <bits/std_function.h>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <cxxabi.h>
#include <list>
#include <new>
#include <stdexcept>
#include <typeinfo>

// With this destructor, the compiler gives the type information of `int` and the like.
__cxxabiv1::__fundamental_type_info::~__fundamental_type_info() {}
extern "C" void __cxa_bad_cast() { _GLIBCXX_THROW_OR_ABORT(std::bad_cast()); }
extern "C" void __cxa_bad_typeid() { _GLIBCXX_THROW_OR_ABORT(std::bad_typeid()); }
extern "C" void __cxa_throw_bad_array_new_length() { _GLIBCXX_THROW_OR_ABORT(std::bad_array_new_length()); }

namespace std {

#define PLAIN(E, WHAT) \
  E::~E() noexcept {}  \
  const char *E::what() const noexcept { return WHAT; }
#define THROWN(E, WHAT) \
  PLAIN(E, WHAT)        \
  void __throw_##E() { _GLIBCXX_THROW_OR_ABORT(E()); }
PLAIN(exception, "std::exception")
THROWN(bad_alloc, "std::bad_alloc")
THROWN(bad_array_new_length, "std::bad_array_new_length")
THROWN(bad_cast, "std::bad_cast")
THROWN(bad_typeid, "std::bad_typeid")
THROWN(bad_function_call, "bad_function_call")

static const char *copy_of(const char *text) { return strcpy(new char[strlen(text) + 1], text); }
__cow_string::__cow_string(const string &text) : _M_p(copy_of(text.c_str())) {}
__cow_string::__cow_string(const __cow_string &other) noexcept : _M_p(copy_of(other._M_p)) {}
__cow_string::~__cow_string() { delete[] _M_p; }
__cow_string &__cow_string::operator=(const __cow_string &other) noexcept {
  __cow_string copy(other);
  swap(_M_p, copy._M_p);
  return *this;
}

#define WITH_TEXT(E, HOLDER)                         \
  E::E(const string &text) : HOLDER(text) {}         \
  E::E(const char *text) : HOLDER(string(text)) {}   \
  E::~E() noexcept {}                                \
  void __throw_##E(const char *text) { _GLIBCXX_THROW_OR_ABORT(E(text)); }
#define BASE(E)                                                 \
  WITH_TEXT(E, _M_msg)                                          \
  E::E(const E &other) noexcept : _M_msg(other._M_msg) {}       \
  E::E(E &&other) noexcept : _M_msg(other._M_msg) {}            \
  E &E::operator=(const E &other) noexcept = default;           \
  E &E::operator=(E &&other) noexcept { return *this = other; } \
  const char *E::what() const noexcept { return _M_msg._M_p; }
BASE(logic_error)
BASE(runtime_error)
WITH_TEXT(domain_error, logic_error)
WITH_TEXT(invalid_argument, logic_error)
WITH_TEXT(length_error, logic_error)
WITH_TEXT(out_of_range, logic_error)
WITH_TEXT(range_error, runtime_error)
WITH_TEXT(overflow_error, runtime_error)
WITH_TEXT(underflow_error, runtime_error)

void __throw_out_of_range_fmt(const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  _GLIBCXX_THROW_OR_ABORT(out_of_range(text));
}

namespace __detail {

void _List_node_base::_M_reverse() noexcept {
  _List_node_base *node = this;
  do {
    std::swap(node->_M_next, node->_M_prev);
    node = node->_M_prev;
  } while (node != this);
}

void _List_node_base::swap(_List_node_base &a, _List_node_base &b) noexcept {
  _List_node_base *first_of_b = b._M_next == &b ? &a : b._M_next;
  if (first_of_b != &a) a._M_transfer(first_of_b, &b);
  if (a._M_next != first_of_b) b._M_transfer(a._M_next, first_of_b);
}

}  // namespace __detail
}  // namespace std
