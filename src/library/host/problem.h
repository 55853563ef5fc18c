// From the arguments of the CANN-spelled host functions to a problem, and from its answer back.
#pragma once

#include <cstdint>
#include <string>

#include "findings/finding.h"
#include "graph/tensor.h"
#include "library/scratch/scratch.h"

namespace belay::library {

Arch default_arch();

// A size that does not fit becomes the largest that does, which no UB can give; it never wraps to a small one.
uint32_t fitted(uint64_t value);

void complain(Severity severity, std::string message);

// The last axis is the columns, and the others together the rows. An unknown dimension, or a size that no type has, is
// a finding, and gives an empty problem.
Problem problem_of(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source = false, Arch arch = default_arch());

// For the shape {B, S, H, original H}, whose last may be left out.
Problem hidden_problem(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source);

// For the shape {N, C, H, W}: a row is a group of channels, each padded to whole blocks.
Problem group_problem(const ge::Shape& shape, uint32_t type_bytes, bool reuses_source, uint32_t groups);

// For the shape {B, S, H}: a row is a batch.
Problem batch_problem(const ge::Shape& shape, const ge::Shape& original, uint32_t type_bytes);

inline int64_t last_of(const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }

// What the pages ask of a basic block.
bool is_basic_block(uint64_t rows, uint64_t columns);

}  // namespace belay::library
