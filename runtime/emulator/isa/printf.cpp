//===- printf.cpp - A kernel's printf -------------------------------------===//

#include "printf.h"
#include "../machine/access.h"
#include "../machine/block.h"

#include <charconv>
#include <cstdio>
#include <cstring>

namespace gpurw::emulator {
namespace {

template <class T> T load(warp &in, unsigned lane, std::uint64_t place) {
  // What the driver reads is no traffic of the kernel's.
  const std::uint64_t counted = in.owner().counts().bytes;
  T value;
  std::memcpy(&value,
              locate(in, lane, ptx::space::generic, place, sizeof value, 1,
                     access::read),
              sizeof value);
  in.owner().counts().bytes = counted;
  return value;
}

class formatter {
public:
  formatter(warp &in, unsigned lane, std::uint64_t arguments)
      : in_(in), lane_(lane), next_(arguments) {}

  int print(std::string_view format) {
    for (rest_ = format; !rest_.empty();) {
      in_.owner().print(take(rest_.find('%')));
      if (!rest_.empty())
        print_conversion();
    }
    return count_;
  }

private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_all(const char *characters) {
    return take(rest_.find_first_not_of(characters));
  }

  /// Each argument is aligned to its size.
  template <class T> T take_argument() {
    next_ = round_up(next_, sizeof(T)) + sizeof(T);
    ++count_;
    return load<T>(in_, lane_, next_ - sizeof(T));
  }

  std::string take_number() {
    if (!rest_.starts_with('*'))
      return std::string(take_all("0123456789"));
    take(1);
    return std::to_string(take_argument<int>());
  }

  template <class T>
  void print_value(const std::string &specification, T value) {
    const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
    std::string text(std::max(length, 0), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    in_.owner().print(text);
  }

  void print_conversion() {
    const std::string_view start = rest_;
    std::string specification(take(1));
    specification += take_all("-+ #0");
    specification += take_number();
    std::size_t precision = std::string::npos;
    if (rest_.starts_with('.')) {
      take(1);
      if (const std::string digits = take_number(); !digits.starts_with('-')) {
        precision = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(),
                        precision);
        specification += "." + digits;
      }
    }
    const std::string size(take_all("hlzjt").substr(0, 2));
    const std::string kind(take(1));
    const auto is_among = [&](std::string_view kinds) {
      return !kind.empty() && kinds.find(kind) != std::string_view::npos;
    };
    if (is_among("diouxX") && (size.empty() || size == "h" || size == "hh"))
      print_value(specification + size + kind, take_argument<int>());
    else if (is_among("diouxX"))
      print_value(specification + "ll" + kind, take_argument<long long>());
    else if (is_among("eEfFgGaA"))
      print_value(specification + kind, take_argument<double>());
    else if (kind == "c")
      print_value(specification + kind, take_argument<int>());
    else if (kind == "p")
      print_value(specification + kind,
                  std::bit_cast<void *>(take_argument<std::uint64_t>()));
    else if (kind == "s")
      print_string(specification + kind, precision);
    else
      in_.owner().print(
          kind == "%" ? "%" : start.substr(0, start.size() - rest_.size()));
  }

  void print_string(const std::string &specification, std::size_t most) {
    const auto place = take_argument<std::uint64_t>();
    const std::string text =
        place == 0 ? "(null)" : read_string(in_, lane_, place, most);
    print_value(specification, text.c_str());
  }

  warp &in_;
  unsigned lane_;
  std::uint64_t next_;
  int count_ = 0;
  std::string_view rest_;
};

} // namespace

std::string read_string(warp &in, unsigned lane, std::uint64_t place,
                        std::size_t most) {
  std::string text;
  while (text.size() < most) {
    const char next = load<char>(in, lane, place + text.size());
    if (next == '\0')
      break;
    text += next;
  }
  return text;
}

int print_formatted(warp &in, unsigned lane, std::uint64_t format,
                    std::uint64_t arguments) {
  if (format == 0)
    return -1;
  return formatter(in, lane, arguments).print(read_string(in, lane, format));
}

} // namespace gpurw::emulator
