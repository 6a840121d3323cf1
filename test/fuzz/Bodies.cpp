//===- Bodies.cpp - Fuzzes the reader of the IR in objects ----------------===//

#include "Driver/Bodies.h"
#include "Fuzzer.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

/// An object that has only the section, since LLVM reads the rest.
static std::string wrapInObject(StringRef section) {
  struct {
    ELF::Elf64_Ehdr file;
    ELF::Elf64_Shdr sections[3];
    char names[16];
  } head{{}, {}, "\0.gpurw.bodies"};
  copy(StringRef("\177ELF\2\1\1"), head.file.e_ident);
  head.file.e_type = ELF::ET_REL;
  head.file.e_shoff = sizeof head.file;
  head.file.e_shentsize = sizeof(ELF::Elf64_Shdr);
  head.file.e_shnum = std::size(head.sections);
  head.file.e_shstrndx = 1;
  auto describe = [&](unsigned index, unsigned type, size_t at, size_t size) {
    head.sections[index].sh_name = index - 1;
    head.sections[index].sh_type = type;
    head.sections[index].sh_offset = at;
    head.sections[index].sh_size = size;
  };
  describe(1, ELF::SHT_STRTAB, sizeof head - sizeof head.names,
           sizeof head.names);
  describe(2, ELF::SHT_PROGBITS, sizeof head, section.size());
  return (StringRef(reinterpret_cast<char *>(&head), sizeof head) + section)
      .str();
}

void gpurw::fuzz(std::string_view input) {
  static const bool isSectionRead =
      errorToBool(readCargo({wrapInObject("GPURW-IR"), "a.o"}).takeError());
  expect(isSectionRead, "the section is found");
  consumeError(readCargo({wrapInObject(input), "a.o"}).takeError());
}
