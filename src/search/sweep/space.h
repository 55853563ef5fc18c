// The cases that a sweep may choose from.
#pragma once

#include "host/description.h"
#include "search/sweep/sweep.h"

namespace belay::search {

class Space {
 public:
  // The mistakes that show without the operator, and so before the seconds that compiling takes.
  static Status check_spelling(const SweepRequest& request);
  static Result<Space> create(const SweepRequest& request, const engine::Session& session,
                              const std::vector<const host::OperatorDescription*>& operators);

  const std::string& op_type() const { return op_type_; }
  const std::vector<Variant>& variants() const { return variants_; }

  // The floating inputs for which the user has chosen no values.
  std::vector<std::string> free_inputs(size_t variant) const;

  // Nothing if a shape is negative there or past Belay's limits, if a range has too few values, or if the tiling
  // function would need an input's values that are past the memory budget.
  engine::Step<Request> find_case(const Site& site, const Manner& manner) const;
  // For a site that has one.
  Request case_at(const Site& site, const Manner& manner = {}) const;

 private:
  explicit Space(const SweepRequest& request) : request_(&request) {}
  Status add_variants(const host::Signature& signature, const arch::Soc& soc);
  void add_siblings();
  Status learn_from_function();
  bool bind_shapes(const Variant& variant, const Bindings& names, Request& request) const;
  bool bind_attributes(const Site& site, const Bindings& names, Request& request) const;
  bool bind_ranges(const Bindings& names, Request& request) const;

  const SweepRequest* request_;
  Request base_;
  std::string op_type_;
  std::vector<Pattern> inputs_;
  std::vector<Pattern> outputs_;
  std::set<std::string> value_inputs_;  // that the tiling function reads, or that the launch function makes
  std::set<std::string> float_attributes_;
  std::vector<Variant> variants_;
};

}  // namespace belay::search
