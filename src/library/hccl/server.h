// The HCCL server of one group of ranks. On a real machine each rank has one, on its AI CPU. Here one more core serves
// them all, with ordinary copies, so that every check of bounds, races and undefined values covers what it moves.
#pragma once

#include <string>

#include "kernel/core.h"

namespace belay::library {

// Runs on the server's core, until no other core can give it work.
void serve_collectives(size_t group);

// Why the server cannot go on, such as "rank 2 has not committed round 1 of its AllGather". Empty if it has no work.
std::string why_server_waits(const std::vector<machine::Membership>& ranks);

}  // namespace belay::library
