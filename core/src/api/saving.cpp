#include "adsegment/saving.hpp"

#include "api/call.hpp"
#include "api/validation.hpp"
#include "capping/policy/policy.hpp"
#include "serialization/archive_file.hpp"
#include "targeting/plan.hpp"

namespace adsegment {
namespace {

// Like unpack_object(), but also rejects a policy with learners, which a model file cannot hold.
template <class Model>
Model unpack_model(const serialization::Archive& archive, const std::string& source_name) {
  auto state = serialization::unpack_object<typename Model::State>(archive, source_name);
  if constexpr (std::is_same_v<Model, CapPolicy>) capping::validate_serializable(state);
  return api::make_handle<Model>(std::move(state));
}

}  // namespace

void save_model(const SavedModel& model, const std::string& path, const Context& caller_context) {
  api::validate_value("path", path, NonEmptyText{});
  api::run_call(caller_context, [&](const Context& /*context*/) {
    const auto save_state = [&]<class Model>(const Model& handle) {
      const serialization::Archive archive = serialization::pack_object(handle.get_state());
      // Never writes a file that load_model() would reject.
      unpack_model<Model>(archive, "");
      serialization::save_archive(archive, path);
    };
    std::visit(save_state, model);
  });
}

SavedModel load_model(const std::string& path, const Context& caller_context) {
  api::validate_value("path", path, NonEmptyText{});
  return api::run_call(caller_context, [&](const Context& /*context*/) -> SavedModel {
    const serialization::Archive archive = serialization::load_archive(path);
    const std::string source_name = quote_text(path);
    const std::string kind = serialization::read_archive_kind(archive, source_name);
    if (kind == LdaModel::State::kKind) return unpack_model<LdaModel>(archive, source_name);
    if (kind == TargetingPlan::State::kKind)
      return unpack_model<TargetingPlan>(archive, source_name);
    if (kind == CapPolicy::State::kKind) return unpack_model<CapPolicy>(archive, source_name);
    throw InputError(
        "The file holds a kind of object that this release cannot open. Upgrade adsegment.");
  });
}

}  // namespace adsegment
