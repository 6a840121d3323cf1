//===- job.h - Brings a kernel and its arrays together ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_JOB_H
#define GPU_REWRITE_RUNTIME_ARRAY_JOB_H

#include <gpu-rewrite/array/region.h>

namespace gpurw::detail {

/// The arrays that one kernel may have.
inline constexpr std::size_t max_operands = 40;

/// The size of work that has no result to go by.
inline std::size_t estimate_bytes(const shape &range) {
  return std::min(range.size(), std::size_t{1} << 28) * sizeof(float);
}

/// Finds the device that some arrays ask for.
class placement {
public:
  void add(const region &operand) {
    const block *memory = operand.memory.get();
    if (memory == nullptr)
      return;
    if (memory->is_floating) {
      floating_bytes_ += memory->bytes;
      return;
    }
    if (fixed_ != nullptr && !share_memory(*fixed_, *memory->where))
      throw error("gpurw: the arrays are on different devices, " +
                  fixed_->full_name() + " and " + memory->where->full_name() +
                  "; move one with to(device)");
    if (fixed_ == nullptr)
      fixed_ = memory->where;
  }

  /// For a result of this size.
  place choose(std::size_t bytes) const {
    if (fixed_ != nullptr)
      return {fixed_, false};
    // Work does not repay a transfer of about its own size.
    return default_place(floating_bytes_ > bytes / 8 ? 0 : bytes);
  }

  /// Where `code` is to run. `bytes` is the size of the work, for when no array
  /// decides.
  device &choose_for(const kernel &code, std::size_t bytes) const {
    device *where = choose(bytes).where;
    if (const queue *scoped = scoped_queue();
        scoped != nullptr && share_memory(scoped->get_device(), *where))
      where = &scoped->get_device();
    return where->get_backend().can_run(code) ? *where : get_platform().cpu();
  }

private:
  device *fixed_ = nullptr;
  std::size_t floating_bytes_ = 0;
};

/// Launches, and shows `blocks` to `check` and `tune` before and after.
extern "C" void gpurw_launch_observed(queue &on, const launch_request &request,
                                      const block *const *blocks,
                                      std::size_t count);

/// Launches of one kernel on one set of arrays. An array that the device cannot
/// reach is copied there, and `finish` copies it back if it was written.
class job {
public:
  job(const kernel &code, device &where)
      : code_(code), queue_(current_queue(where)) {}
  job(const job &) = delete;
  job &operator=(const job &) = delete;
  ~job() {
    note_uses();
    for (std::size_t index = 0; index < count_; ++index)
      if (uses_[index].reached != uses_[index].given)
        let_go(*uses_[index].reached);
  }

  device &get_device() const { return queue_.get_device(); }

  bool has_reached(const region &operand) const {
    return std::any_of(uses_, uses_ + count_, [&](const use &each) {
      return each.given == operand.memory.get();
    });
  }

  /// The address of the region's first element, as the kernel sees it.
  char *reach(const region &operand, bool writes) {
    if (operand.size() == 0)
      return nullptr;
    use &found = get_use(*operand.memory);
    found.reached->work.admit(&queue_, writes);
    found.writes |= writes;
    return static_cast<char *>(found.reached->data) +
           (operand.data - static_cast<char *>(found.given->data));
  }

  /// The same, in a copy that is taken now.
  char *reach_copy(const region &operand) {
    const char *first = reach(operand, /*writes=*/false);
    const auto [begin, end] = operand.find_span();
    const auto bytes = static_cast<std::size_t>(end - begin);
    block &copy = add_own(nullptr, bytes);
    uses_[count_ - 1].writes = true;
    copy.work.admit(&queue_, /*writes=*/true);
    queue_.stream().copy(copy.data, first - (operand.data - begin), bytes,
                         copy_kind::within);
    return static_cast<char *>(copy.data) + (operand.data - begin);
  }

  void launch(const void *closure, std::size_t columns, std::size_t rows,
              std::size_t weight = 1, std::size_t shared_bytes = 0,
              std::size_t fresh_bytes = 0) {
    const launch_request request{code_,  closure,      columns,    rows,
                                 weight, shared_bytes, fresh_bytes};
#ifdef __GPU_REWRITE__
    if (code_.image != nullptr && code_.image->outputs != nullptr) {
      const block *blocks[2 * max_operands] = {};
      for (std::size_t index = 0; index < count_; ++index)
        blocks[index] = uses_[index].reached;
      return gpurw_launch_observed(queue_, request, blocks, count_);
    }
#endif
    queue_.launch(request);
  }

  void finish() {
    note_uses();
    for (std::size_t index = 0; index < count_; ++index)
      if (const use &each = uses_[index];
          each.writes && each.given != nullptr && each.given != each.reached)
        copy_bytes(*each.given, each.given->data, *each.reached,
                   each.reached->data, each.given->bytes);
  }

private:
  /// The job holds `reached` if that is not `given`.
  struct use {
    block *given;
    block *reached;
    bool writes;
  };

  use &get_use(block &given) {
    for (std::size_t index = 0; index < count_; ++index)
      if (uses_[index].given == &given)
        return uses_[index];
    if (share_memory(*given.where, get_device())) {
      uses_[count_++] = {&given, &given, false};
    } else {
      block &copy = add_own(&given, given.bytes);
      copy_bytes(copy, copy.data, given, given.data, given.bytes);
    }
    return uses_[count_ - 1];
  }

  block &add_own(block *given, std::size_t bytes) {
    const block_ref own = allocate({&get_device(), false}, bytes);
    hold(*own);
    uses_[count_++] = {given, own.get(), false};
    return *own;
  }

  void note_uses() {
    if (std::exchange(is_noted_, true))
      return;
    for (std::size_t index = 0; index < count_; ++index)
      note_use(*uses_[index].reached, queue_, uses_[index].writes);
  }

  kernel code_;
  queue &queue_;
  use uses_[2 * max_operands];
  std::size_t count_ = 0;
  bool is_noted_ = false;
};

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_JOB_H
