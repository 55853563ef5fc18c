// The numbers of dtypes and formats, under names that a kernel's macros leave alone.
#pragma once

#include "belay/abi/host/graph_enums.h"

#define BELAY_ENUMERATOR(name, value, ...) C_##name = value,
enum C_DataType { BELAY_GRAPH_DATA_TYPES(BELAY_ENUMERATOR) };
#undef BELAY_ENUMERATOR

#define BELAY_ENUMERATOR(name) C_##name,
enum C_Format { BELAY_GRAPH_FORMATS(BELAY_ENUMERATOR) };
#undef BELAY_ENUMERATOR
