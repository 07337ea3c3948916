#include "api/adapters.hpp"

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "common/sequence.hpp"
#include "lda/device.hpp"
#include "lda/tables.hpp"

namespace adsegment::api {

LdaModel fit_estimator(const SparseMatrix& x, Index component_count, const LdaOptions& options,
                       const Context& context) {
  validate_value("n_components", component_count, kComponentCountRange);
  validate_options(options);
  return make_handle<LdaModel>(lda::fit_model(read_corpus("x", x, {}, context),
                                              {options, component_count},
                                              lda::select_device(context, options.device)));
}

Matrix compute_membership_matrix(const LdaModel& model, const SparseMatrix& x,
                                 const Context& context) {
  const audience::Corpus corpus = read_corpus("x", x, {}, context);
  return {x.row_count,
          lda::compute_membership_weights(model.get_state(), corpus, x.row_count, context),
          make_sequence<std::int32_t>(model.get_k(), 1)};
}

Table assign_tokens(const LdaModel& model, Users x, const Context& context) {
  const lda::LdaModel& state = model.get_state();
  const auto corpus = read_corpus("x", std::move(x), get_model_inputs(state.vocabulary), context);
  return lda::make_token_segment_table(state, corpus, context);
}

}  // namespace adsegment::api
