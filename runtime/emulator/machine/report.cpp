//===- report.cpp - Says where a kernel went wrong ------------------------===//

#include "report.h"
#include "block.h"
#include "module.h"

#include <sstream>

namespace gpurw::emulator {

static constexpr unsigned most_frames = 8;

std::string describe_thread(const warp &in, unsigned lane) {
  const launch &work = in.owner().work();
  return "\n  in kernel '" + work.code.name + "', block (" +
         work.grid.at(in.owner().index()).text() + "), thread (" +
         work.block.at((in.index() * warp_size) + lane).text() + ")";
}

static std::string describe_source(const ptx::module &syntax,
                                   const ptx::statement &at, const char *role) {
  std::string text;
  for (std::uint32_t index = at.location; index != 0;) {
    const ptx::location &place = syntax.locations[index];
    const auto file = syntax.files.find(place.file);
    text += std::string("\n  ") + role + " " +
            (file != syntax.files.end() ? file->second : "?") + ":" +
            std::to_string(place.line) + ":" + std::to_string(place.column);
    index = place.inlined_at;
    role = "called from";
  }
  return text;
}

static std::string on_one_line(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string line;
  for (std::string word; words >> word;)
    line += " " + word;
  return line;
}

std::string describe_place(const frame &in, const instruction &at,
                           const kernel &code) {
  if (at.source == nullptr)
    return "";
  const auto syntax_of =
      [&](const ptx::statement &statement) -> const ptx::module & {
    return code.owner->find_holder(statement.text).syntax();
  };
  const ptx::module &syntax = syntax_of(*at.source);
  std::string text = describe_source(syntax, *at.source, "at");
  if (syntax.files.empty())
    text = "\n  at an unknown source line; build with -g, or with nvcc's "
           "-lineinfo";
  const frame *callee = &in;
  for (unsigned shown = 0; callee->caller != nullptr && shown < most_frames;
       ++shown, callee = callee->caller) {
    const ptx::statement &call = *callee->resume_at[-1].source;
    text += describe_source(syntax_of(call), call, "called from");
  }
  return text + "\n  PTX line " +
         std::to_string(syntax.line_of(at.source->text)) + ":" +
         on_one_line(at.source->text);
}

} // namespace gpurw::emulator
