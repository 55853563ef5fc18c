// Compares a case's outputs, and turns what is wrong with them into findings.
#pragma once

#include "cases/expect/comparison.h"
#include "cases/expect/expectation.h"
#include "report/report.h"

namespace belay::cases {

class Judge {
 public:
  // `tensors` are those that the references take. While this lives, the session's launches trace their worst stores.
  Judge(Session& session, const Request& request, TensorTable tensors, const std::vector<Expectation>& expectations);
  Judge(const Judge&) = delete;
  ~Judge() { session_.choose_element = nullptr; }

  report::TensorReport judge(const Tensor& tensor) const;

 private:
  Tolerance tolerance_for(const Tensor& tensor, double rms) const;
  std::optional<uint64_t> worst_element(const Tensor& tensor) const;
  // Nothing if every expected value is NaN.
  std::optional<Comparison> compare_with(const Expectation& expectation) const;
  void report_mismatch(const Expectation& expectation, const Comparison& comparison) const;
  void warn_if_loose(const Expectation& expectation, const Tolerance& tolerance, double rms) const;

  Session& session_;
  const Request& request_;
  TensorTable tensors_;
  const std::vector<Expectation>& expectations_;
};

}  // namespace belay::cases
