// The marks that a program leaves for CANN's profiler. They change no result, and no such profiler runs here.
#ifndef BELAY_ACL_PROF_H
#define BELAY_ACL_PROF_H

#include "acl/acl_base.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// Programs define it themselves.
typedef struct aclprofEventAttributes aclprofEventAttributes;

uint64_t aclprofStr2Id(const char* message);
aclError aclprofRangePushEx(aclprofEventAttributes* attr);
aclError aclprofRangePop(void);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
#endif
