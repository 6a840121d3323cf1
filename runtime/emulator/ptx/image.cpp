//===- image.cpp - Finds the PTX in what a program loads ------------------===//
//
// NVIDIA publishes the wrapper in fatbinary_section.h. The other layouts here
// are read off what CUDA 13's tools write.
//
//===----------------------------------------------------------------------===//

#include "image.h"
#include "../failure.h"

#include <array>
#include <charconv>
#include <cstring>
#include <elf.h>
#include <vector>

namespace gpurw::emulator::ptx {
namespace {

using bytes = std::span<const std::byte>;

struct wrapper {
  static constexpr std::string_view magic = "\xb1\x43\x62\x46";
  std::uint32_t signature;
  std::uint32_t version;
  const void *data;
  /// In version 2, a list that ends with null.
  const void *const *parts;
};

struct fat_header {
  static constexpr std::string_view magic = "\x50\xed\x55\xba";
  std::uint32_t signature;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct entry_header {
  static constexpr std::uint16_t ptx_kind = 1;
  static constexpr std::uint16_t machine_code_kind = 2;
  /// LZ4 and Zstandard.
  static constexpr std::uint64_t compression_flags = 0x2000 | 0x8000;
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::array<std::uint32_t, 3> before_arch;
  std::uint32_t arch;
  std::array<std::uint32_t, 2> before_flags;
  std::uint64_t flags;
};

/// A record of the section `.nv.info`.
struct attribute {
  static constexpr std::uint8_t sized_format = 4;
  static constexpr std::uint8_t register_count_id = 0x2f;
  std::uint8_t format;
  std::uint8_t id;
  std::uint16_t size;
};

bytes slice(bytes all, std::size_t offset, std::size_t size) {
  if (offset > all.size() || size > all.size() - offset)
    throw failure(status::invalid_image, "the fat binary is cut short");
  return all.subspan(offset, size);
}

template <class T> T read(bytes all, std::size_t offset = 0) {
  T value;
  std::memcpy(&value, slice(all, offset, sizeof value).data(), sizeof value);
  return value;
}

std::string_view read_text(const void *data, std::size_t most) {
  const auto *text = static_cast<const char *>(data);
  return {text, strnlen(text, most)};
}

} // namespace

image::image(const void *data, std::size_t size) {
  // A wrapper holds a pointer, so it cannot come from a file.
  const bool is_in_memory = size == std::numeric_limits<std::size_t>::max();
  size = std::min<std::size_t>(size, std::numeric_limits<long>::max() / 2);
  if (is_in_memory && read_text(data, 4) == wrapper::magic)
    data = static_cast<const wrapper *>(data)->data;
  const std::string_view start = read_text(data, std::min<size_t>(size, 4));
  if (start == fat_header::magic) {
    const bytes all(static_cast<const std::byte *>(data), size);
    const auto header = read<fat_header>(all);
    read_fat_binary(slice(all, header.header_size, header.size));
  } else if (start != ELFMAG) {
    text_ = read_text(data, size);
    const std::size_t target = text_.find("sm_", text_.find(".target"));
    if (target != std::string_view::npos)
      std::from_chars(text_.begin() + target + 3, text_.end(), arch_);
  }
}

std::vector<image> image::split(const void *data) {
  const auto *outer = static_cast<const wrapper *>(data);
  if (read_text(data, 4) != wrapper::magic || outer->version != 2 ||
      outer->parts == nullptr)
    return {image(data)};
  std::vector<image> parts;
  for (const void *const *part = outer->parts; *part != nullptr; ++part)
    parts.emplace_back(*part);
  return parts;
}

void image::read_fat_binary(bytes entries) {
  std::map<unsigned, bytes> machine_code;
  while (!entries.empty()) {
    const auto entry = read<entry_header>(entries);
    require(entry.header_size >= sizeof entry, status::invalid_image);
    const bytes payload = slice(entries, entry.header_size, entry.size);
    entries = entries.subspan(entry.header_size + entry.size);
    if ((entry.flags & entry_header::compression_flags) != 0) {
      is_compressed_ |= entry.kind == entry_header::ptx_kind;
    } else if (entry.kind == entry_header::machine_code_kind) {
      machine_code[entry.arch] = payload;
    } else if (entry.kind == entry_header::ptx_kind &&
               (arch_ == 0 || entry.arch < arch_)) {
      arch_ = entry.arch;
      text_ = read_text(payload.data(), payload.size());
    }
  }
  machine_code_ = machine_code[arch_];
}

std::string_view image::text() const {
  if (text_.data() != nullptr)
    return text_;
  throw failure(
      status::not_supported,
      is_compressed_
          ? "the program's PTX is compressed; give nvcc -no-compress, unless "
            "it is that of NVIDIA's runtime for dynamic parallelism, which "
            "cannot be emulated"
          : "the program holds no PTX, and only PTX can be emulated; build it "
            "with an option such as -arch=sm_75");
}

std::map<std::string, unsigned, std::less<>> image::register_counts() const {
  std::map<std::string, unsigned, std::less<>> counts;
  if (machine_code_.empty())
    return counts;
  const auto file = read<Elf64_Ehdr>(machine_code_);
  const auto header_of = [&](std::size_t section) {
    return read<Elf64_Shdr>(machine_code_,
                            file.e_shoff + (section * file.e_shentsize));
  };
  const auto contents_of = [&](std::size_t section) {
    const Elf64_Shdr header = header_of(section);
    return slice(machine_code_, header.sh_offset, header.sh_size);
  };
  const auto name_in = [&](std::size_t section, std::size_t offset) {
    const bytes names = contents_of(section);
    return read_text(slice(names, offset, 0).data(), names.size() - offset);
  };
  for (std::size_t section = 0; section < file.e_shnum; ++section) {
    if (name_in(file.e_shstrndx, header_of(section).sh_name) != ".nv.info")
      continue;
    const std::size_t symbols = header_of(section).sh_link;
    const bytes records = contents_of(section);
    for (std::size_t at = 0; at < records.size();) {
      const auto record = read<attribute>(records, at);
      at += sizeof record;
      if (record.format != attribute::sized_format)
        continue;
      if (record.id == attribute::register_count_id) {
        const auto [index, count] =
            read<std::array<std::uint32_t, 2>>(records, at);
        const auto symbol =
            read<Elf64_Sym>(contents_of(symbols), index * sizeof(Elf64_Sym));
        counts.emplace(name_in(header_of(symbols).sh_link, symbol.st_name),
                       count);
      }
      at += record.size;
    }
  }
  return counts;
}

} // namespace gpurw::emulator::ptx
