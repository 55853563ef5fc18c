// A program that was built for a SoC tells the runtime so as it starts.
#pragma once

#if defined(__cplusplus) && defined(BELAY_SOC)
namespace belay {
namespace acl {

__attribute__((visibility("default"))) bool use_soc(const char* name);
static const bool kSocIsSet = use_soc(BELAY_SOC);

}  // namespace acl
}  // namespace belay
#endif
