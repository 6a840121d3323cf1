//===- rendezvous.cpp - Where the threads of a warp meet ------------------===//

#include "rendezvous.h"

namespace gpurw::emulator {

lanes rendezvous::settle(lanes alive) {
  lanes released = 0;
  for (const party &one : waiting_) {
    lanes present = 0;
    for (const party &other : waiting_)
      if (other.at.kind == one.at.kind && other.members == one.members)
        present |= other.arrived;
    if (present != (one.members & alive))
      continue;
    meeting_.group = present;
    one.at.finish(one.at.state, one.registers, one.arrived, meeting_);
    released |= one.arrived;
  }
  std::erase_if(waiting_, [&](const party &one) {
    return (one.arrived & released) != 0;
  });
  return released;
}

} // namespace gpurw::emulator
