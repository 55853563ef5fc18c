#include "cases/judged_case.h"

#include <random>

namespace belay::cases {

void prepare_to_judge(Request& request, bool has_seed) {
  request.policy.heeds_author = false;
  if (!has_seed) request.seed = std::random_device()();
}

}  // namespace belay::cases
