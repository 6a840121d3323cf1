//===- outputs.cpp - The buffers that a launch may write ------------------===//

#include "outputs.h"
#include <algorithm>
#include <cstring>
#include <sstream>

namespace gpurw::probe {

/// Of a table of pointers, so many are followed.
static constexpr std::size_t most_pointers = 256;

const char *variable::find() const {
  void *address = const_cast<void *>(handle);
  return locate == nullptr || locate(&address, handle) == 0
             ? static_cast<const char *>(address)
             : nullptr;
}

output::output(const std::string &line) {
  std::istringstream words(line);
  std::size_t count = 0;
  words >> parameter >> symbol >> element_bytes >> count;
  hops.resize(count);
  for (hop &each : hops)
    words >> each.offset >> each.stride;
  label = line.substr(line.find('\t') + 1);
}

namespace {

struct place {
  const char *pointer;
  extent around;
};

} // namespace

static std::vector<place> follow(const std::vector<place> &from,
                                 output::hop hop, bool is_on_host,
                                 memory &device) {
  std::vector<place> found;
  for (const place &table : from) {
    std::size_t tries = hop.stride > 0 && !is_on_host ? most_pointers : 1;
    for (const char *at = table.pointer + hop.offset;
         tries-- > 0 && found.size() < most_pointers; at += hop.stride) {
      const char *next = nullptr;
      if (is_on_host)
        std::memcpy(static_cast<void *>(&next), at, sizeof next);
      else if (at < table.around.begin || at + sizeof next > table.around.end ||
               !device.read(static_cast<void *>(&next), at, sizeof next))
        break;
      if (const extent around = next != nullptr ? device.find(next) : extent();
          around.begin != nullptr)
        found.push_back({next, around});
    }
  }
  return found;
}

static std::vector<place> find_places(const output &wanted,
                                      void *const *arguments,
                                      const variables &known, memory &device) {
  std::vector<place> places;
  bool is_on_host = wanted.parameter >= 0;
  if (is_on_host)
    places.push_back({static_cast<char *>(arguments[wanted.parameter]), {}});
  else if (const auto named = known.find(wanted.symbol); named != known.end())
    if (const char *start = named->second.find())
      places.push_back({start, {start, start + named->second.bytes}});
  for (const output::hop &hop : wanted.hops) {
    places = follow(places, hop, is_on_host, device);
    is_on_host = false;
  }
  return places;
}

std::vector<buffer> find_buffers(const std::vector<output> &outputs,
                                 void *const *arguments, const variables &known,
                                 memory &device) {
  std::vector<buffer> buffers;
  for (const output &each : outputs) {
    std::size_t number = 0;
    for (const place &at : find_places(each, arguments, known, device))
      buffers.push_back({&each, number++, at.pointer, at.around});
    if (number == 0)
      buffers.push_back({&each, 0, nullptr, {}});
  }
  for (buffer &own : buffers) {
    for (const buffer &other : buffers) {
      if (other.pointer >= own.bytes.begin && other.pointer < own.pointer)
        own.bytes.begin = own.pointer;
      if (other.pointer > own.pointer && other.pointer < own.bytes.end)
        own.bytes.end = other.pointer;
    }
    if (constexpr std::ptrdiff_t most = most_buffer_bytes;
        own.bytes.end - own.bytes.begin > most)
      own.bytes = {own.pointer,
                   own.pointer + std::min(own.bytes.end - own.pointer, most)};
    const std::ptrdiff_t size = own.source->element_bytes;
    own.bytes.begin += (own.pointer - own.bytes.begin) % size;
    own.bytes.end -= (own.bytes.end - own.pointer) % size;
  }
  return buffers;
}

} // namespace gpurw::probe
