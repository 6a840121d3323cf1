//===- instructions.cpp - Runs each form of an instruction ----------------===//
//
// Takes the folder that the program in instructions/ has written to, and runs
// its kernels on whatever libcuda.so.1 is. Each thread has four inputs and two
// results.
//
//===----------------------------------------------------------------------===//

#include "cuda/driver.h"

#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

using Cells = std::array<std::uint64_t, 6>;
constexpr std::size_t firstResult = 4;

struct Form {
  std::string text;
  /// The bits of infinity in the first result's format, or 0 if it has none.
  std::uint64_t infinity = 0;
  std::vector<Cells> cases;
};

bool read(std::istream &in, Form &form) {
  std::size_t count = 0;
  std::getline(in >> std::hex >> count >> form.infinity, form.text);
  form.cases.resize(count);
  for (Cells &cells : form.cases)
    for (std::uint64_t &cell : cells)
      in >> cell;
  return static_cast<bool>(in);
}

bool agree(const Form &form, Cells got, const Cells &wanted) {
  const auto isNan = [&](std::uint64_t bits) {
    return form.infinity != 0 &&
           (bits & (form.infinity | (form.infinity - 1))) > form.infinity;
  };
  if (isNan(got[firstResult]) && isNan(wanted[firstResult]))
    got[firstResult] = wanted[firstResult];
  return got == wanted;
}

std::vector<Cells> run(const gpurw::cuda_driver &driver, void *kernel,
                       std::vector<Cells> cases) {
  for (Cells &cells : cases)
    cells[firstResult] = cells[firstResult + 1] = 0;
  auto count = static_cast<unsigned>(cases.size());
  const std::size_t size = count * sizeof(Cells);
  void *memory = nullptr;
  std::array<void *, 2> arguments{static_cast<void *>(&memory), &count};
  driver.check(driver.allocate(&memory, size), "allocate");
  driver.check(driver.upload(memory, cases.data(), size, nullptr), "upload");
  driver.check(driver.launch(kernel, 1, 1, 1, 512, 1, 1, 0, nullptr,
                             arguments.data(), nullptr),
               "launch");
  driver.check(driver.download(cases.data(), memory, size, nullptr),
               "download");
  driver.check(driver.synchronize_stream(nullptr), "finish");
  driver.check(driver.release(memory), "free");
  return cases;
}

/// Prints the first case that is wrong.
bool check(const Form &form, const std::vector<Cells> &results) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Cells &wanted = form.cases[index];
    if (agree(form, results[index], wanted))
      continue;
    std::cout << "FAIL" << form.text << ":" << std::hex;
    for (const std::uint64_t cell : results[index])
      std::cout << " " << cell;
    std::cout << ", want " << wanted[firstResult] << " "
              << wanted[firstResult + 1] << "\n";
    return false;
  }
  return true;
}

} // namespace

int main(int argc, char **argv) try {
  const std::string folder = argc > 1 ? argv[1] : ".";
  std::ostringstream ptx;
  ptx << std::ifstream(folder + "/instructions.ptx").rdbuf();
  std::ifstream table(folder + "/instructions.txt");

  const gpurw::cuda_driver &driver = gpurw::cuda_driver::get();
  void *context = nullptr;
  void *module = nullptr;
  driver.check(driver.retain_context(&context, 0), "open the device");
  driver.check(driver.push_context(context), "open the device");
  driver.check(driver.load_module(&module, ptx.str().c_str()), "load the PTX");

  std::size_t forms = 0;
  std::size_t cases = 0;
  std::size_t failures = 0;
  for (Form form; read(table, form); ++forms) {
    void *kernel = nullptr;
    driver.check(driver.get_function(&kernel, module,
                                     ("form" + std::to_string(forms)).c_str()),
                 "find a kernel");
    failures += check(form, run(driver, kernel, form.cases)) ? 0 : 1;
    cases += form.cases.size();
  }
  std::cout << std::dec << forms << " forms, " << cases << " cases, "
            << failures << " forms wrong\n";
  return forms == 0 || failures != 0 ? 1 : 0;
} catch (const std::exception &problem) {
  std::cout << problem.what() << "\n";
  return 1;
}
