//===- OtherFiles.h - Finds bodies in the other files of a run --*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_OTHERFILES_H
#define GPU_REWRITE_LIB_DRIVER_OTHERFILES_H

#include "Bodies.h"
#include "gpu-rewrite/Frontend/Porting.h"

#include <list>

namespace gpurw {

class Session;

/// The objects and libraries that the words of a link command name, with the
/// index of each one's word. `-l` is looked up only in the folders of `-L`.
std::vector<std::pair<size_t, std::string>>
findLinkerInputs(llvm::ArrayRef<std::string> words);

/// Parses one side of a source file for the sake of other files' kernels.
/// `arch` is empty for the host's.
llvm::Expected<std::optional<Bodies>> readBodies(Session &session,
                                                 const std::string &file,
                                                 const std::string &arch,
                                                 llvm::raw_ostream &log);

/// Reads no file until a kernel lacks something, and then only as many as it
/// must.
class OtherFiles {
public:
  explicit OtherFiles(Session &session) : session(session) {}

  /// For the kernels of `file`. Adds to `facts` those of each file that it
  /// finds something in.
  FindDefinition makeFinder(const std::string &file, const std::string &arch,
                            SourceFacts &facts);

  /// Says why a file could not be read, if one could not.
  llvm::Error takeError();

private:
  struct Offer {
    Bodies bodies;
    std::unique_ptr<llvm::Module> module;
  };

  llvm::Expected<Offer *> find(llvm::StringRef symbol, const std::string &file,
                               const std::string &arch);
  llvm::Error read(const std::string &file, const std::string &arch,
                   std::list<Offer> &found);

  Session &session;
  /// By file and architecture.
  std::map<std::pair<std::string, std::string>, std::list<Offer>> offers;
  /// By file, what it defines without a body.
  std::map<std::string, std::set<std::string>> hidden;
  /// Above the ids of any kernel's own file.
  SiteId lastSite = 1U << 30;
  std::optional<llvm::Error> problem;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_OTHERFILES_H
