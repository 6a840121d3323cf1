//===- Error.h - A user's mistake, and a bug of ours ------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_ERROR_H
#define GPU_REWRITE_PLAN_ERROR_H

#include "gpu-rewrite/Plan/Site.h"
#include "llvm/Support/Error.h"

namespace gpurw {

struct Note {
  SourcePosition position;
  std::string text;
};

/// Bad usage or input, which the user can mend. Any other `llvm::Error` that
/// reaches the driver is reported as a bug in gpu-rewrite.
class InputError : public llvm::ErrorInfo<InputError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): ErrorInfo wants this name.
  static char ID;

  InputError(std::string text, SourcePosition position,
             std::vector<Note> notes = {})
      : text(std::move(text)), position(std::move(position)),
        notes(std::move(notes)) {}

  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
  const SourcePosition &getPosition() const { return position; }
  const std::vector<Note> &getNotes() const { return notes; }

private:
  std::string text;
  SourcePosition position;
  std::vector<Note> notes;
};

llvm::Error inputError(const llvm::Twine &text, SourcePosition position = {});
llvm::Error internalError(const llvm::Twine &text);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_ERROR_H
