// Names and sizes of data types and formats.
#pragma once

#include <string>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

class [[gnu::visibility("default")]] TypeUtils {
 public:
  static bool GetDataTypeLength(DataType data_type, uint32_t & length);
  static std::string DataTypeToSerialString(DataType data_type);
  static std::string FormatToSerialString(Format format);
  static DataType SerialStringToDataType(const std::string& str);
  static Format SerialStringToFormat(const std::string& str);

  static AscendString DataTypeToAscendString(DataType data_type) { return DataTypeToSerialString(data_type).c_str(); }
  static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
  static DataType AscendStringToDataType(const AscendString& str) { return SerialStringToDataType(str.GetString()); }
  static Format AscendStringToFormat(const AscendString& str) { return SerialStringToFormat(str.GetString()); }
};

}  // namespace ge
