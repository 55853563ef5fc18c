// The graph library's string.
#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

class [[gnu::visibility("default")]] AscendString {
 public:
  AscendString() = default;
  AscendString(const char_t* name) : text_(name == nullptr ? "" : name) {}
  AscendString(const char_t* name, size_t length) : text_(name, length) {}

  const char_t* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  size_t Find(const AscendString& part) const { return text_.find(part.text_); }
  size_t Hash() const { return std::hash<std::string>()(text_); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }
  bool operator>(const AscendString& other) const { return text_ > other.text_; }
  bool operator<=(const AscendString& other) const { return text_ <= other.text_; }
  bool operator>=(const AscendString& other) const { return text_ >= other.text_; }

 private:
  std::string text_;
};

}  // namespace ge

template <>
struct std::hash<ge::AscendString> {
  size_t operator()(const ge::AscendString& text) const { return text.Hash(); }
};
