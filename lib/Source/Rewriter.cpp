//===- Rewriter.cpp - Applies a plan to functions and their twins ---------===//

#include "BodyRewriter.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw {
namespace {

class FunctionRewriter {
public:
  FunctionRewriter(const ASTContext &context, const NewTypes &types,
                   EditList &edits)
      : context(context), file(context), types(types), edits(edits) {}

  void rewrite(const FunctionDecl *definition) {
    for (const FunctionDecl *declaration : definition->redecls()) {
      if (!file.isWritten(declaration->getLocation()) &&
          declaration != definition)
        continue;
      size_t earlier = edits.size();
      rewriteSignature(declaration, definition);
      if (declaration == definition)
        BodyRewriter(context, types, edits).rewriteBody(definition);
      if (StringRef twin = types.getTwinName(definition); !twin.empty())
        moveToTwin(declaration, twin, earlier);
    }
  }

private:
  void rewriteSignature(const FunctionDecl *declaration,
                        const FunctionDecl *definition) {
    auto retype = [&](std::optional<Span> span, QualType type) {
      if (span && !type.isNull())
        edits.replace(*span, type->isUnsignedIntegerType()
                                 ? "unsigned"
                                 : type.getAsString());
    };
    retype(file.findReturnTypeSpan(declaration), types.get(definition));
    for (auto [written, defined] :
         llvm::zip(declaration->parameters(), definition->parameters()))
      retype(file.findTypeSpan(written), types.get(defined));
  }

  template <typename Attribute>
  std::optional<Span> findAttribute(const FunctionDecl *declaration) const {
    for (const Attribute *attribute : declaration->specific_attrs<Attribute>())
      if (!attribute->isInherited() && !attribute->isImplicit())
        return file.getExpandedSpan(attribute->getRange());
    return std::nullopt;
  }

  /// Takes back the edits since `earlier`, and adds an edited copy instead.
  void moveToTwin(const FunctionDecl *declaration, StringRef name,
                  size_t earlier) {
    Span span = file.getExpandedSpan(declaration->getSourceRange());
    Span nameSpan = file.getSpan(declaration->getLocation());
    std::optional<Span> host = findAttribute<CUDAHostAttr>(declaration);
    std::optional<Span> device = findAttribute<CUDADeviceAttr>(declaration);
    for (std::optional<Span> attribute : {host, device})
      if (attribute)
        span.begin = std::min(span.begin, attribute->begin);

    // Half of an `#ifdef __CUDACC__` around the attributes cannot be copied.
    if (size_t directive =
            file.getText({span.begin, nameSpan.begin}).rfind("\n#");
        directive != StringRef::npos)
      span.begin = file.getText().find('\n', span.begin + directive + 1) + 1;
    auto isCopied = [&](std::optional<Span> attribute) {
      return attribute && attribute->begin >= span.begin;
    };

    edits.replace(nameSpan, name.str());
    if (isCopied(host) && host == device)
      edits.replace(*host, "__device__");
    else if (isCopied(host))
      edits.replace(
          {host->begin,
           host->end + file.getText().substr(host->end).starts_with(" ")},
          "");
    std::string twin = edits.takeText(earlier, file.getText(), span);
    if (device && !isCopied(device))
      twin.insert(0, "__device__ ");
    // Another file's twin of the same name must not collide with this one. A
    // `static` may also have gone with the macro that held `__host__`.
    bool wantsStatic =
        declaration->isStatic() || (!isa<CXXMethodDecl>(declaration) &&
                                    declaration->getStorageClass() == SC_None);
    if (wantsStatic && !llvm::Regex("(^|[^[:alnum:]_])static[[:space:]]")
                            .match(StringRef(twin).split(name).first))
      twin.insert(0, "static ");
    if (!declaration->doesThisDeclarationHaveABody())
      twin += ";";
    insertAfter(span, twin);
  }

  /// Puts `twin` on the lines after `original`, indented alike.
  void insertAfter(Span original, StringRef twin) {
    StringRef text = file.getText();
    std::string newline = text.contains("\r\n") ? "\r\n" : "\n";
    StringRef indent =
        text.substr(text.rfind('\n', original.begin) + 1)
            .take_while([](char c) { return c == ' ' || c == '\t'; });
    StringRef rest = text.substr(original.end).take_until([](char c) {
      return c == '\r' || c == '\n';
    });
    StringRef code = rest.ltrim(" \t;");
    size_t skipped = code.empty() || code.starts_with("//")
                         ? rest.size()
                         : rest.size() - code.size();
    auto at = static_cast<unsigned>(original.end + skipped);
    bool isLong = file.getText(original).contains('\n');
    edits.replace(
        {at, at},
        (Twine(newline) + (isLong ? newline : "") + indent + twin).str());
  }

  const ASTContext &context;
  MainFile file;
  const NewTypes &types;
  EditList &edits;
};

} // namespace

SourceRewriter::SourceRewriter(const SourceUnit &unit)
    : unit(unit), editability(std::make_unique<Editability>(unit)) {}

SourceRewriter::~SourceRewriter() = default;

const TextConstraints &SourceRewriter::getConstraints() const {
  return editability->getConstraints();
}

std::vector<Edit> SourceRewriter::rewrite(const Plan &plan) const {
  NewTypes types(unit, *editability, plan);
  EditList edits;
  for (const auto &[function, status] : editability->getFunctions())
    if (status.obstacle.empty() &&
        (!status.isShared || !types.getTwinName(function).empty()))
      FunctionRewriter(unit.context, types, edits).rewrite(function);
  return edits.getSorted();
}

} // namespace gpurw
