// From here on these words reach the preprocessor's output, where Belay rewrites them: toolchain/dialect.h says how.
#pragma once

#include "basic_api/builtins.h"
#include "belay/abi/kernel/arrays.h"

#if (defined(BELAY_PROGRAM) || defined(BELAY_OPERATOR_KERNEL)) && !defined(BELAY_EDITOR)
#undef __ubuf__
#undef __cbuf__
#undef __ca__
#undef __cb__
#undef __cc__
#undef __fbuf__
#undef __biasbuf__
#undef __simd_vf__
#undef __launch_bounds__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __biasbuf__ __biasbuf__
#if BELAY_HAS_EXTENDED_CALLS
#define __simd_vf__ __simd_vf__ __aicore__
#define __launch_bounds__(threads, ...) __launch_bounds__(threads)
#endif
#endif
