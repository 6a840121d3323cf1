//===- recorder.cpp - Saves what launches write ---------------------------===//
//
// Each process writes files that begin with its name into the run's folder:
//
//   .values   for each buffer of a recorded launch a line, its bytes, and a
//             bit for each byte that the launch has changed
//   .kernels  a line of totals for each kernel
//   .running  the kernel that has begun and not ended
//   .shadow.* the tables of a shadow run
//
//===----------------------------------------------------------------------===//

#include "outputs.h"
#include "settings.h"
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <iomanip>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace gpurw::probe {
namespace {

/// A kernel's first and last launches are always saved. So are all others until
/// the file has this size.
constexpr std::uint64_t small_file_bytes = 8 << 20;
/// Up to this, those are that write to a new place or are numbered by a power
/// of two.
constexpr std::uint64_t spare_file_bytes = 64 << 20;
/// Any launch may be the last, so each is copied until this much has been.
/// After that, an earlier run has to say which it is.
constexpr std::uint64_t spare_copied_bytes = 256 << 20;
constexpr std::string_view shadow_table = "gpurw_shadow_table_";

/// As the emulator's `statistics::list` gives them.
using counts = std::array<std::uint64_t, 6>;

counts count_on_emulator() {
  counts all{};
  if (void *emulator = open_loaded_emulator())
    reinterpret_cast<void (*)(std::uint64_t *)>(
        dlsym(emulator, "gpurwCountWork"))(all.data());
  return all;
}

struct totals {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t expected_launches = 0;
  double seconds = 0;
  counts executed{};
  /// The records of the latest launch, unless they are saved.
  std::string latest;
  std::set<const char *> pointers;
};

struct kernel {
  std::string id;
  std::vector<output> outputs;
};

class recorder {
public:
  static recorder &get() {
    static auto *const only = new recorder;
    return *only;
  }

  void add(const char *name, const variable &added) {
    const std::scoped_lock hold(mutex_);
    variables_[name] = added;
  }
  void begin(const char *description, void *const *arguments, memory &device);
  void end(double seconds);
  void finish();

private:
  void open();
  const kernel &parse(const char *description);
  std::string copy(const buffer &from);
  std::string make_records();
  void read_shadow_tables();
  void save_totals() const;

  std::mutex mutex_;
  pid_t process_ = 0;
  std::string path_;
  int running_ = -1;
  std::ofstream values_;
  std::uint64_t copied_bytes_ = 0;
  variables variables_;
  std::map<const char *, kernel> kernels_;
  /// By id. Kernels that differ only in their precision share one.
  std::map<std::string, totals> totals_;
  std::map<std::string, std::string> shadow_tables_;

  // Of the launch under way.
  const kernel *current_ = nullptr;
  memory *device_ = nullptr;
  std::vector<buffer> buffers_;
  std::vector<std::string> before_;
  counts executed_before_{};
};

/// The processes of a run are told apart by their rank and their order.
void recorder::open() {
  std::string rank = "0";
  for (const char *name : {"SLURM_PROCID", "PMI_RANK", "OMPI_COMM_WORLD_RANK"})
    if (!read_setting(name).empty())
      rank = read_setting(name);
  std::string name;
  process_ = getpid();
  running_ = -1;
  for (int order = 0; running_ < 0 && order < 10000; ++order) {
    name = "/trace/" + rank + "-" + std::to_string(order);
    path_ = get_run_folder() + name;
    running_ = ::open((path_ + ".running").c_str(),
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  values_.open(path_ + ".values", std::ios::binary);
  std::ifstream earlier(read_setting("GPU_REWRITE_PROBE_EARLIER") + name +
                        ".kernels");
  for (std::string id, rest; earlier >> id; std::getline(earlier, rest))
    earlier >> totals_[id].expected_launches;
}

const kernel &recorder::parse(const char *description) {
  const auto [entry, is_new] = kernels_.try_emplace(description);
  if (is_new) {
    std::istringstream lines(description);
    lines >> entry->second.id;
    lines.ignore();
    std::getline(lines, totals_[entry->second.id].name);
    for (std::string line; std::getline(lines, line);)
      entry->second.outputs.emplace_back(line);
  }
  return entry->second;
}

std::string recorder::copy(const buffer &from) {
  std::string bytes(from.bytes.end - from.bytes.begin, '\0');
  copied_bytes_ += bytes.size();
  if (!bytes.empty() &&
      !device_->read(bytes.data(), from.bytes.begin, bytes.size()))
    bytes.clear();
  return bytes;
}

void recorder::begin(const char *description, void *const *arguments,
                     memory &device) {
  mutex_.lock();
  if (process_ == 0)
    open();
  current_ = &parse(description);
  device_ = &device;
  totals &own = totals_[current_->id];
  ++own.launches;
  own.latest.clear();
  buffers_.clear();
  before_.clear();
  if (own.launches == 1 || own.launches == own.expected_launches ||
      copied_bytes_ < spare_copied_bytes)
    buffers_ = find_buffers(current_->outputs, arguments, variables_, device);
  for (const buffer &each : buffers_)
    before_.push_back(copy(each));
  std::ignore = pwrite(running_, own.name.c_str(), own.name.size() + 1, 0);
  executed_before_ = count_on_emulator();
}

std::string recorder::make_records() {
  std::string records;
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const buffer &each = buffers_[index];
    const std::string &before = before_[index];
    const std::string after = copy(each);
    if (after.size() != before.size())
      continue;
    std::string changes((after.size() + 7) / 8, '\0');
    for (std::size_t at = 0; at < after.size(); ++at)
      if (after[at] != before[at])
        changes[at / 8] = static_cast<char>(changes[at / 8] | 1 << at % 8);
    const std::ptrdiff_t size = each.source->element_bytes;
    records += current_->id;
    for (const std::int64_t number :
         {static_cast<std::int64_t>(totals_[current_->id].launches),
          static_cast<std::int64_t>(each.number), size,
          (each.bytes.begin - each.pointer) / size,
          static_cast<std::int64_t>(after.size())})
      records += " " + std::to_string(number);
    records += "\t" + each.source->label + "\n";
    records += after;
    records += changes;
  }
  return records;
}

/// CUDA may be gone by the time that the process ends.
void recorder::read_shadow_tables() {
  for (const auto &[name, table] : variables_) {
    const char *start = name.starts_with(shadow_table) ? table.find() : nullptr;
    if (start == nullptr)
      continue;
    std::string &bytes = shadow_tables_[name.substr(shadow_table.size())];
    bytes.resize(table.bytes);
    if (table.locate == nullptr)
      bytes.assign(start, table.bytes);
    else
      device_->read(bytes.data(), start, table.bytes);
  }
}

void recorder::save_totals() const {
  std::ofstream file(path_ + ".kernels");
  for (const auto &[id, own] : totals_) {
    if (own.launches == 0)
      continue;
    file << id << " " << own.launches << " " << std::setprecision(9)
         << own.seconds;
    for (const std::uint64_t count : own.executed)
      file << " " << count;
    file << "\t" << own.name << "\n";
  }
  for (const auto &[unit, bytes] : shadow_tables_)
    std::ofstream(path_ + ".shadow." + unit, std::ios::binary) << bytes;
}

void recorder::end(double seconds) {
  const std::scoped_lock hold(std::adopt_lock, mutex_);
  totals &own = totals_[current_->id];
  own.seconds += seconds;
  const counts executed = count_on_emulator();
  for (std::size_t index = 0; index < executed.size(); ++index)
    own.executed[index] += executed[index] - executed_before_[index];
  std::ignore = pwrite(running_, "", 1, 0);

  own.latest = make_records();
  read_shadow_tables();
  const bool is_round = std::has_single_bit(own.launches);
  bool is_notable = is_round;
  for (const buffer &each : buffers_)
    is_notable |= own.pointers.insert(each.pointer).second;
  if (own.launches == 1 || own.launches == own.expected_launches ||
      static_cast<std::uint64_t>(values_.tellp()) <
          (is_notable ? spare_file_bytes : small_file_bytes)) {
    values_ << own.latest << std::flush;
    own.latest.clear();
  }
  if (is_round)
    save_totals();
  // One run of the original dawdles, so that the times which the program
  // prints differ from those of the other, and are set aside.
  static const bool dawdles =
      !read_setting("GPU_REWRITE_PROBE_DAWDLES").empty();
  if (dawdles)
    std::this_thread::sleep_for(std::chrono::duration<double>(
        (0.3 * seconds) + (own.launches <= 4 ? 0.012 : 0) +
        (is_round ? 0.002 : 0)));
}

void recorder::finish() {
  const std::unique_lock hold(mutex_, std::try_to_lock);
  if (!hold || process_ != getpid())
    return;
  for (const auto &[id, own] : totals_)
    values_ << own.latest;
  values_.flush();
  save_totals();
  // A full disk must not pass for a program that wrote nothing.
  if (!values_)
    unlink((path_ + ".values").c_str());
}

[[gnu::destructor]] void finish_recording() { recorder::get().finish(); }

} // namespace
} // namespace gpurw::probe

using gpurw::probe::recorder;

void *gpurw_probe_begin(const char *description, void *const *arguments,
                        gpurw::probe::memory &device) {
  recorder::get().begin(description, arguments, device);
  return &recorder::get();
}

void gpurw_probe_end(void *launch, double seconds) {
  static_cast<recorder *>(launch)->end(seconds);
}

void gpurw_probe_variable(const void *handle, const char *name,
                          std::size_t bytes, gpurw::probe::locator locate) {
  recorder::get().add(name, {handle, bytes, locate});
}
