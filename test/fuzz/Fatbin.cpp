//===- Fatbin.cpp - Fuzzes the emulator's reader of fat binaries ----------===//

#include "Fuzzer.h"
#include "emulator/failure.h"
#include "emulator/ptx/image.h"

using namespace gpurw::emulator;

void gpurw::fuzz(std::string_view input) try {
  const ptx::image image(input.data(), input.size());
  image.register_counts();
  std::string_view text = image.text();
  expect(text.begin() >= input.begin() && text.end() <= input.end(),
         "the PTX lies within the image");
} catch (const failure &refusal) {
  expect(refusal.code() == status::invalid_image ||
             refusal.code() == status::not_supported,
         "a bad image is refused as one");
}
