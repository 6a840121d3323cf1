//===- Error.cpp - A user's mistake, and a bug of ours --------------------===//

#include "gpu-rewrite/Plan/Error.h"

namespace gpurw {

char InputError::ID = 0;

llvm::Error inputError(const llvm::Twine &text, SourcePosition position) {
  return llvm::make_error<InputError>(text.str(), std::move(position));
}

llvm::Error internalError(const llvm::Twine &text) {
  return llvm::createStringError(text);
}

} // namespace gpurw
