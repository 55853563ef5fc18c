// DumpTensor, for raw pointers.
#pragma once

#include "kernel_operator.h"

template <typename T>
void asc_dump_gm(const T* input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  AscendC::DumpTensor(belay::kernel::global_at(input), desc, dump_size, {}, where);
}

template <typename T>
void asc_dump_ubuf(const T* input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  AscendC::DumpTensor(belay::kernel::local_at(input), desc, dump_size, {}, where);
}

template <typename T>
void asc_dump_l1buf(const T* input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  AscendC::DumpTensor(belay::kernel::local_at(input, AscendC::TPosition::A1), desc, dump_size, {}, where);
}

template <typename T>
void asc_dump_cbuf(const T* input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  AscendC::DumpTensor(belay::kernel::local_at(input, AscendC::TPosition::CO1), desc, dump_size, {}, where);
}
