// Compares a case's outputs, and turns what is wrong with them into findings.
#pragma once

#include "cases/expect/expectation.h"
#include "engine/report.h"

namespace belay::runner {

class Judge {
 public:
  // `tensors` are those that the references take. While this lives, the session's launches trace their worst stores.
  Judge(Session& session, TensorTable tensors, const std::vector<Expectation>& expectations);
  Judge(const Judge&) = delete;
  ~Judge() { session_.find_worst_stores = nullptr; }

  TensorReport judge(const Tensor& tensor) const;

 private:
  Tolerance tolerance_for(const Tensor& tensor, double rms) const;
  std::optional<WorstStore> find_worst_store(const Expectation& expectation, const machine::LastStore& last) const;
  // Nothing if every expected value is NaN.
  std::optional<Comparison> compare_with(const Expectation& expectation) const;
  void report_mismatch(const Expectation& expectation, const Comparison& comparison) const;
  void warn_if_loose(const Expectation& expectation, const Tolerance& tolerance, double rms) const;

  Session& session_;
  TensorTable tensors_;
  const std::vector<Expectation>& expectations_;
};

// Why an output whose expected values are all NaN has no verdict.
Error all_nan_error(const std::string& output);

}  // namespace belay::runner
