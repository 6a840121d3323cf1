//===- Ptx.cpp - Fuzzes the emulator's parser of PTX ----------------------===//

#include "Fuzzer.h"
#include "emulator/failure.h"
#include "emulator/ptx/syntax.h"

using namespace gpurw::emulator;

void gpurw::fuzz(std::string_view input) try {
  const ptx::module module{std::string(input)};
  for (const auto &[name, function] : module.functions)
    for (const ptx::statement &statement : function.body) {
      expect(statement.location < module.locations.size(),
             "a statement has a location");
      for (const ptx::operand &operand : statement.operands)
        function.find(operand.name, statement.scope);
    }
  for (const auto &[name, variable] : module.variables)
    for (const ptx::relocation &place : variable.relocations)
      expect(place.offset + place.size <= variable.size,
             "an address lies within its variable");
} catch (const failure &refusal) {
  expect(refusal.code() == status::invalid_ptx, "bad text is invalid PTX");
}
