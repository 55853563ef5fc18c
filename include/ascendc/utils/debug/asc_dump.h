// DumpTensor, for raw pointers.
#pragma once

#include "belay/abi/kernel/frames.h"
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

template <typename T>
void asc_dump(const T* input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::dump({"asc_dump", where}, k::view_of_pointer(k::Space::kNone, input, k::data_type_of<T>()), desc, dump_size);
}

template <typename T, typename Register, typename = decltype(Register::kBelayShape)>
void asc_dump_reg(const Register& input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  belay::kernel::dump_register({"asc_dump_reg", where}, input.reg[0].bytes, belay::kernel::data_type_of<T>(), desc,
                               dump_size);
}

template <typename T, typename Register, typename = decltype(Register::kBelayShape)>
void asc_dump(const Register& input, uint32_t desc, uint32_t dump_size, BELAY_CALLER) {
  asc_dump_reg<T>(input, desc, dump_size, where);
}
