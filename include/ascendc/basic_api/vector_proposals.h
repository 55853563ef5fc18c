// The 310P sorts region proposals: eight elements each, of which the fifth is the score.
#pragma once

#include "basic_api/vector_rearrange.h"
#include "belay/abi/kernel/special_calls.h"

namespace AscendC {

template <typename T>
void ProposalConcat(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime,
                    int64_t modeNumber, BELAY_CALLER) {
  belay::kernel::move_proposal_field({"ProposalConcat", where}, dst.view(), src.view(), repeatTime, modeNumber, false);
}

template <typename T>
void ProposalExtract(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime,
                     int64_t modeNumber, BELAY_CALLER) {
  belay::kernel::move_proposal_field({"ProposalExtract", where}, src.view(), dst.view(), repeatTime, modeNumber, true);
}

template <typename T>
void RpSort16(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime, BELAY_CALLER) {
  belay::kernel::sort_proposals({"RpSort16", where}, dst.view(), src.view(), repeatTime);
}

template <typename T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, BELAY_CALLER) {
  const belay::kernel::View lists[] = {src.src1.view(), src.src2.view(), src.src3.view(), src.src4.view()};
  belay::kernel::merge_proposals({"MrgSort4", where}, dst.view(), lists, params.elementLengths, params.validBit,
                                 params.ifExhaustedSuspension, params.repeatTimes);
}

}  // namespace AscendC
