//===- Records.h - Trials as files ------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_RECORDS_H
#define GPU_REWRITE_LIB_TUNING_RECORDS_H

#include "gpu-rewrite/Tuning/Trials.h"

namespace gpurw {

llvm::Error saveTrial(const std::string &path, const Trial &trial);
llvm::Expected<Trial> loadTrial(const std::string &path);

llvm::Error saveCulprits(const std::string &path,
                         const std::vector<Culprit> &culprits);
llvm::Expected<std::vector<Culprit>> loadCulprits(const std::string &path);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_RECORDS_H
