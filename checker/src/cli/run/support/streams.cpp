// The streams of libstdc++, from the templates in its headers. There is only the "C" locale, and C's functions stand in
// for its facets and for the buffers of files.
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#include <cerrno>
#include <cstring>
#include <ext/stdio_sync_filebuf.h>
#include <fstream>
#include <limits>
#include <sstream>

namespace std {

locale::locale() throw() {}
locale::locale(const locale &) throw() {}
locale::~locale() throw() {}
const locale &locale::operator=(const locale &) throw() { return *this; }

// Only the members that the headers read are set.
static union Characters {
  ctype<char> facet;
  Characters() {
    facet._M_table = *__ctype_b_loc(), facet._M_widen_ok = 1;
    for (int c = 0; c < 256; c++) facet._M_widen[c] = c;
  }
  ~Characters() {}
} characters __attribute__((init_priority(101)));
template <> const ctype<char> &use_facet<ctype<char>>(const locale &) { return characters.facet; }
template <> void basic_ios<char>::_M_cache_locale(const locale &) { _M_ctype = &characters.facet; }

ios_base::ios_base() throw() {}
ios_base::~ios_base() {}
void ios_base::_M_init() throw() { _M_precision = 6, _M_width = 0, _M_flags = skipws | dec; }
bool ios_base::sync_with_stdio(bool) { return true; }

template <class... T> static ostream &print(ostream &out, const char *format, T... values) {
  char text[1024];
  int length = snprintf(text, sizeof text, format, values...);
  return __ostream_insert(out, text, min<int>(length, sizeof text - 1));
}

// The format for `printf`, which ends in `end` and the conversion.
static const char *format_of(char *format, ios::fmtflags flags, ios::fmtflags shown, const char *end, char conversion) {
  bool is_upper = flags & ios::uppercase && strchr("xeg", conversion);
  if (is_upper) conversion = toupper(conversion);
  sprintf(format, "%%%s%s%s%c", flags & ios::showpos ? "+" : "", flags & shown ? "#" : "", end, conversion);
  return format;
}

static int base_of(ios &stream) {
  ios::fmtflags base = stream.flags() & ios::basefield;
  return base == ios::hex ? 16 : base == ios::oct ? 8 : 10;
}

template <class T> static ostream &print_integer(ostream &out, T number) {
  char format[16], conversion = base_of(out) == 16 ? 'x' : base_of(out) == 8 ? 'o' : is_signed<T>::value ? 'd' : 'u';
  return print(out, format_of(format, out.flags(), ios::showbase, "ll", conversion), (long long)number);
}

template <class T> static ostream &print_real(ostream &out, T number) {
  ios::fmtflags style = out.flags() & ios::floatfield;
  char format[16], conversion = style == ios::fixed ? 'f' : style == ios::scientific ? 'e' : style ? 'a' : 'g';
  const char *end = is_same<T, double>::value ? ".*" : ".*L";
  return print(out, format_of(format, out.flags(), ios::showpoint, end, conversion), (int)out.precision(), number);
}

#define INSERT(T, HOW) template <> template <> ostream &ostream::_M_insert(T value) { return HOW; }
INSERT(bool, flags() & boolalpha ? print(*this, value ? "true" : "false") : print_integer(*this, (long)value))
INSERT(long, print_integer(*this, value))
INSERT(unsigned long, print_integer(*this, value))
INSERT(long long, print_integer(*this, value))
INSERT(unsigned long long, print_integer(*this, value))
INSERT(double, print_real(*this, value))
INSERT(long double, print_real(*this, value))
INSERT(const void *, print(*this, value ? "%p" : "0", value))

// Takes characters for as long as `accepts` does, but at most `limit`.
template <class F> static string take(istream &in, streamsize limit, F accepts) {
  string text;
  for (int next; (streamsize)text.size() < limit; in.rdbuf()->sbumpc()) {
    if ((next = in.rdbuf()->sgetc()) == EOF) in.setstate(ios::eofbit);
    if (next == EOF || !accepts(text, next)) break;
    text += next;
  }
  return text;
}

static const streamsize UNLIMITED = numeric_limits<streamsize>::max();

template <class T> static istream &read_integer(istream &in, T &number) {
  if (!istream::sentry(in)) return in;
  int base = base_of(in);
  string text = take(in, UNLIMITED, [=](const string &text, int next) {
    return base == 16 && (isxdigit(next) || next == 'x' && text == "0") || next >= '0' && next < '0' + min(base, 10) ||
           text.empty() && (next == '-' || next == '+');
  });
  char *end;
  bool is_negative = text[0] == '-';
  int saved = errno;
  errno = 0;
  unsigned long long size = strtoull(text.c_str() + is_negative, &end, base);
  bool is_least = is_negative && is_signed<T>::value;
  bool fits = !errno && size <= (unsigned long long)numeric_limits<T>::max() + is_least;
  errno = saved;
  number = fits ? is_negative ? -size : size : is_least ? numeric_limits<T>::min() : numeric_limits<T>::max();
  if (!fits || end == text.c_str() + is_negative) in.setstate(ios::failbit);
  return in;
}

template <class T> static istream &read_real(istream &in, T &number, T (*convert)(const char *, char **)) {
  if (!istream::sentry(in)) return in;
  string text = take(in, UNLIMITED, [](const string &text, int next) {
    if (next == '-' || next == '+') return text.empty() || tolower(text.back()) == 'e';
    if (next == '.') return text.find_first_of(".eE") == string::npos;
    return isdigit(next) || tolower(next) == 'e' && !text.empty() && text.find_first_of("eE") == string::npos;
  });
  char *end;
  number = convert(text.c_str(), &end);
  if (text.empty() || *end) number = 0, in.setstate(ios::failbit);
  return in;
}

#define EXTRACT(T, HOW) template <> template <> istream &istream::_M_extract(T &value) { return HOW; }
template <> istream &istream::operator>>(short &value) { return read_integer(*this, value); }
template <> istream &istream::operator>>(int &value) { return read_integer(*this, value); }
EXTRACT(bool, read_integer(*this, value))
EXTRACT(unsigned short, read_integer(*this, value))
EXTRACT(unsigned, read_integer(*this, value))
EXTRACT(long, read_integer(*this, value))
EXTRACT(unsigned long, read_integer(*this, value))
EXTRACT(long long, read_integer(*this, value))
EXTRACT(unsigned long long, read_integer(*this, value))
EXTRACT(float, read_real(*this, value, strtof))
EXTRACT(double, read_real(*this, value, strtod))
EXTRACT(long double, read_real(*this, value, strtold))

static bool read_word(istream &in, string &word, streamsize limit) {
  if (!istream::sentry(in)) return false;
  word = take(in, limit, [](const string &, int next) { return !isspace(next); });
  in.width(0);
  if (word.empty()) in.setstate(ios::failbit);
  return true;
}

template <> istream &operator>>(istream &in, string &word) {
  read_word(in, word, in.width() > 0 ? in.width() : UNLIMITED);
  return in;
}

void __istream_extract(istream &in, char *to, streamsize room) {
  string word;
  if (read_word(in, word, (in.width() > 0 ? min(in.width(), room) : room) - 1)) strcpy(to, word.c_str());
}

// Gives how many characters it has taken, with the delimiter.
static streamsize read_line(istream &in, string &line, streamsize limit, char delimiter) {
  if (!istream::sentry(in, true)) return 0;
  line = take(in, limit, [=](const string &, char next) { return next != delimiter; });
  bool is_closed = !in.eof() && !take(in, 1, [=](const string &, char next) { return next == delimiter; }).empty();
  if (!is_closed && (line.empty() || !in.eof())) in.setstate(ios::failbit);
  return line.size() + is_closed;
}

template <> istream &getline(istream &in, string &line, char delimiter) {
  read_line(in, line, UNLIMITED, delimiter);
  return in;
}

template <> istream &istream::getline(char *to, streamsize room, char delimiter) {
  string line;
  _M_gcount = read_line(*this, line, room - 1, delimiter);
  if (room > 0) memcpy(to, line.c_str(), line.size() + 1);
  return *this;
}

template <> istream &istream::ignore(streamsize limit, int delimiter) {
  _M_gcount = 0;
  if (!sentry(*this, true)) return *this;
  for (int next = EOF - 1; _M_gcount < limit && next != delimiter; _M_gcount++)
    if ((next = rdbuf()->sbumpc()) == EOF) return setstate(eofbit), *this;
  return *this;
}

template <> istream &istream::ignore(streamsize limit) { return ignore(limit, EOF); }

template <> streamsize __copy_streambufs_eof(streambuf *from, streambuf *to, bool &has_ended) {
  streamsize count = 0;
  for (int next; !(has_ended = (next = from->sgetc()) == EOF) && to->sputc(next) != EOF; count++) from->sbumpc();
  return count;
}

__basic_file<char>::__basic_file(__c_lock *) throw() : _M_cfile() {}
__basic_file<char>::~__basic_file() {}
bool __basic_file<char>::is_open() const throw() { return _M_cfile; }

// A file's buffer holds only the last character that was read.
template <> filebuf::basic_filebuf() : _M_file(nullptr) {}
template <> filebuf::pos_type filebuf::seekoff(off_type offset, ios::seekdir origin, ios::openmode) {
  if (!is_open() || fseek(_M_file._M_cfile, offset - (origin == ios::cur ? egptr() - gptr() : 0), origin)) return -1;
  setg(nullptr, nullptr, nullptr);
  return ftell(_M_file._M_cfile);
}
template <> filebuf::pos_type filebuf::seekpos(pos_type at, ios::openmode mode) { return seekoff(at, ios::beg, mode); }
template <> filebuf *filebuf::open(const char *name, ios::openmode mode) {
  bool keeps = mode & ios::in && !(mode & ios::trunc);
  const char *how = mode & ios::app ? "a+" : !keeps ? "w+" : mode & ios::out ? "r+" : "r";
  if (is_open() || !(_M_file._M_cfile = fopen(name, how))) return nullptr;
  seekoff(0, mode & ios::ate ? ios::end : ios::beg, mode);
  return this;
}
template <> filebuf *filebuf::close() {
  if (!is_open()) return nullptr;
  fclose(_M_file._M_cfile), _M_file._M_cfile = nullptr;
  setg(nullptr, nullptr, nullptr);
  return this;
}
template <> int filebuf::underflow() {
  int next = is_open() ? getc(_M_file._M_cfile) : EOF;
  if (next != EOF) _M_pback = next, setg(&_M_pback, &_M_pback, &_M_pback + 1);
  return next;
}
template <> int filebuf::pbackfail(int) { return seekoff(-1, ios::cur, ios::in) == pos_type(-1) ? EOF : underflow(); }
template <> streamsize filebuf::xsputn(const char *text, streamsize size) {
  return seekoff(0, ios::cur, ios::out) == pos_type(-1) ? 0 : fwrite(text, 1, size, _M_file._M_cfile);
}
template <> int filebuf::overflow(int next) {
  char byte = next;
  return next == EOF || xsputn(&byte, 1) ? traits_type::not_eof(next) : EOF;
}
template <> streamsize filebuf::xsgetn(char *to, streamsize size) { return streambuf::xsgetn(to, size); }
template <> streamsize filebuf::showmanyc() { return 0; }
template <> int filebuf::sync() { return 0; }
template <> void filebuf::imbue(const locale &) {}
template <> streambuf *filebuf::setbuf(char *, streamsize) { return this; }

template class basic_ios<char>;
template class basic_streambuf<char>;
template class basic_istream<char>;
template class basic_ostream<char>;
template class basic_iostream<char>;
template class __cxx11::basic_stringbuf<char>;
template class __cxx11::basic_istringstream<char>;
template class __cxx11::basic_ostringstream<char>;
template class __cxx11::basic_stringstream<char>;
template class basic_ifstream<char>;
template class basic_ofstream<char>;
template class basic_fstream<char>;
template ostream &__ostream_insert(ostream &, const char *, streamsize);
template ostream &operator<<(ostream &, const char *);
template ostream &operator<<(ostream &, char);
template ostream &endl(ostream &);
template ostream &flush(ostream &);
template istream &operator>>(istream &, char &);
template istream &ws(istream &);

#define FIRST __attribute__((init_priority(102)))
static __gnu_cxx::stdio_sync_filebuf<char> FIRST input(stdin), FIRST output(stdout), FIRST error(stderr);
istream FIRST cin(&input);
ostream FIRST cout(&output), FIRST cerr(&error), FIRST clog(&error);

}  // namespace std
