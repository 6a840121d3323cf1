//===- Twins.cpp - Edited copies of functions -----------------------------===//

#include "Twins.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw {

std::optional<Extent> findExtent(const FunctionDecl *declaration,
                                 const SourceText &text) {
  const FunctionTemplateDecl *header =
      declaration->getDescribedFunctionTemplate();
  SourceLocation begin =
      header && declaration->getNumTemplateParameterLists() == 0
          ? header->getBeginLoc()
          : declaration->getOuterLocStart();
  std::optional<Piece> all =
      text.findExpanded({begin, declaration->getEndLoc()});
  std::optional<Piece> inner =
      text.findExpanded(declaration->getInnerLocStart());
  if (!all || !inner)
    return std::nullopt;
  Extent extent{*all, inner->span.begin};
  for (const std::optional<Piece> &attribute :
       {findAttribute<CUDAHostAttr>(declaration, text),
        findAttribute<CUDADeviceAttr>(declaration, text),
        findAttribute<CUDAGlobalAttr>(declaration, text)})
    if (attribute)
      extent.specifiers = std::min(extent.specifiers, attribute->span.begin);
  extent.all.span.begin = std::min(extent.all.span.begin, extent.specifiers);
  return extent;
}

Copy placeAfter(const Piece &original) {
  StringRef source = original.buffer;
  std::string newline = getLineEnding(source);
  StringRef rest = source.substr(original.span.end).take_until([](char c) {
    return c == '\r' || c == '\n';
  });
  StringRef code = rest.ltrim(" \t;");
  bool endsLine = code.empty() || code.starts_with("//") ||
                  (code.starts_with("/*") && code.rtrim().ends_with("*/"));
  auto at = static_cast<unsigned>(original.span.end + rest.size() -
                                  (endsLine ? 0 : code.size()));
  return {original.layer->file, original.span, at,
          newline + (original.getText().contains('\n') ? newline : "") +
              getIndentation(source, original.span.begin).str(),
          ""};
}

void removeWord(const Piece &piece, Editor &edits) {
  edits.replace(
      piece.with(piece.span.begin,
                 piece.span.end +
                     piece.buffer.substr(piece.span.end).starts_with(" ")),
      "");
}

static std::optional<Piece> findWord(const Piece &piece, StringRef pattern) {
  SmallVector<StringRef> match;
  if (!llvm::Regex(
           ("(^|[^[:alnum:]_])(" + pattern + ")([^[:alnum:]_]|$)").str())
           .match(piece.getText(), &match))
    return std::nullopt;
  auto begin = static_cast<unsigned>(match[2].data() - piece.buffer.data());
  return piece.with(begin, begin + match[2].size());
}

/// A header may also be read by a compiler that knows nothing of the device.
static void hideFromHostCompilers(Copy &copy, StringRef source) {
  std::string newline = getLineEnding(source);
  size_t lineStart = copy.before.rfind('\n') + 1;
  copy.before.insert(lineStart, "#ifdef __CUDACC__" + newline);
  copy.after += newline + "#endif";
  if (StringRef rest = source.drop_front(copy.at);
      !rest.empty() && !rest.starts_with(newline))
    copy.after += newline;
}

std::optional<Copy> makeTwin(const FunctionDecl *declaration, StringRef name,
                             bool isLocal, const SourceText &text,
                             Editor &edits) {
  std::optional<Extent> extent = findExtent(declaration, text);
  std::optional<Piece> oldName =
      text.find(declaration->getLocation(), MacroReach::None);
  if (!extent || !oldName)
    return std::nullopt;
  Piece &all = extent->all;
  // Half of an `#ifdef __CUDACC__` around the attributes cannot be copied.
  if (size_t directive =
          all.with(all.span.begin, oldName->span.begin).getText().rfind("\n#");
      directive != StringRef::npos) {
    if (declaration->isTemplated() && all.span.begin < extent->specifiers)
      return std::nullopt;
    extent->specifiers = all.span.begin =
        all.buffer.find('\n', all.span.begin + directive + 1) + 1;
  }
  Piece head = all.with(extent->specifiers, oldName->span.begin);
  std::optional<Piece> host = findAttribute<CUDAHostAttr>(declaration, text);
  std::optional<Piece> device =
      findAttribute<CUDADeviceAttr>(declaration, text);
  auto isCopied = [&](const std::optional<Piece> &attribute) {
    return attribute && attribute->span.begin >= all.span.begin;
  };

  edits.replace(oldName, name.str());
  if (isCopied(host) && device && host->span == device->span)
    edits.replace(host, "__device__");
  else if (isCopied(host))
    removeWord(*host, edits);
  // An intrinsic is no constant expression.
  if (std::optional<Piece> word = findWord(head, "constexpr"))
    removeWord(*word, edits);

  // A `static` or an `inline` may have gone with the macro that held
  // `__host__`. Another file's twin of the same name must not collide with this
  // one.
  bool isMethod = isa<CXXMethodDecl>(declaration);
  bool isStatic =
      isMethod ? declaration->getStorageClass() == SC_Static
               : declaration->isStatic() ||
                     (isLocal && declaration->getStorageClass() == SC_None &&
                      !declaration->isInlined() && !declaration->isTemplated());
  // An inline function of C leaves its one definition to some other file.
  isStatic |= !declaration->getLangOpts().CPlusPlus &&
              declaration->getStorageClass() == SC_None &&
              declaration->getFirstDecl()->isInlineSpecified();
  bool isInline = declaration->isInlined() &&
                  !declaration->getLexicalDeclContext()->isRecord();
  bool isCuda = declaration->getLangOpts().CUDA;
  bool hasMacro = isCopied(host) && host->getText() != "__host__";
  std::string specifiers;
  // Under C's linkage, files may disagree on a parameter's `const`.
  if (auto *linkage =
          dyn_cast<LinkageSpecDecl>(declaration->getLexicalDeclContext());
      linkage && !linkage->hasBraces() && declaration->isExternC() && !isStatic)
    specifiers += "extern \"C\" ";
  if (isStatic && !findWord(head, "static") &&
      (hasMacro || !declaration->isStatic()))
    specifiers += "static ";
  if (isInline && !findWord(head, "inline|__inline__|__forceinline__") &&
      (hasMacro || declaration->isConstexpr()))
    specifiers += "inline ";
  if (isCuda && !isCopied(device))
    specifiers += "__device__ ";
  edits.wrap(head.with(head.span.begin, head.span.begin), "", specifiers);

  Copy copy = placeAfter(all);
  if (!declaration->doesThisDeclarationHaveABody())
    copy.after = ";";
  const SourceManager &sources =
      declaration->getASTContext().getSourceManager();
  if (isCuda && !sources.isWrittenInMainFile(declaration->getLocation()) &&
      !(isCopied(device) && device->getText() == "__device__") &&
      !StringRef(copy.file).ends_with(".cuh"))
    hideFromHostCompilers(copy, all.buffer);
  return copy;
}

std::optional<Copy> makeDeviceBranch(const FunctionDecl *definition,
                                     const SourceText &text, Editor &original) {
  std::optional<Piece> body =
      text.findExpanded(definition->getBody()->getSourceRange());
  if (!body)
    return std::nullopt;
  std::string newline = getLineEnding(body->buffer);
  StringRef inside = body->getText().drop_front().drop_back();
  auto getOffset = [&](const char *at) {
    return static_cast<unsigned>(at - body->buffer.data());
  };
  Copy copy{body->layer->file,
            {},
            0,
            "#ifdef __CUDA_ARCH__" + newline,
            "#else" + newline};
  std::string end = "#endif" + newline;
  if (inside.split('\n').first.trim().empty() &&
      inside.rtrim(" \t").ends_with("\n")) {
    inside = inside.split('\n').second.rtrim(" \t");
  } else {
    std::string indentation =
        getIndentation(body->buffer, body->span.begin).str();
    copy.before = newline + copy.before + indentation + " ";
    copy.after = newline + copy.after + indentation + " ";
    inside = inside.rtrim(' ');
    end = newline + end + indentation;
  }
  copy.span = {getOffset(inside.begin()), getOffset(inside.end())};
  copy.at = copy.span.begin;
  original.replace(body->with(copy.span.end, inside.ends_with("\n")
                                                 ? copy.span.end
                                                 : body->span.end - 1),
                   end);
  return copy;
}

} // namespace gpurw
