#include "bindings/common/call.hpp"

#include "api/call.hpp"
#include "bindings/common/function.hpp"
#include "common/threads.hpp"

namespace adsegment::bindings {
namespace {

constexpr const char* kThreadsParameter = "threads";

const Functions& get_functions() {
  static const Functions functions = [] {
    Functions merged = declare_public_functions();
    merged.merge(declare_internal_functions());
    return merged;
  }();
  return functions;
}

[[noreturn]] void throw_unknown_argument(const std::string& function_name, const std::string& name,
                                         const Parameters& parameters) {
  Strings names = parameters.get_names();
  names.emplace_back(kThreadsParameter);
  throw InputError(function_name + "() has no parameter `" + name + "`. Use " +
                   format_list(names, "or") + ".");
}

void validate_argument_names(const Arguments& arguments, const std::string& function_name,
                             const Parameters& parameters) {
  for (const auto& [name, value] : arguments.get_values()) {
    if (name != kThreadsParameter && !parameters.contains(name.substr(0, name.find('.'))))
      throw_unknown_argument(function_name, name, parameters);
  }
}

int parse_thread_count(const Arguments& arguments) {
  if (!arguments.contains(kThreadsParameter)) return get_default_thread_count();
  const Context serial_context(1);
  return static_cast<int>(Parser(arguments, serial_context)
                              .parse(kThreadsParameter, As<Index>(), IntegerRange{1, kMaxThreads}));
}

}  // namespace

Result call(const std::string& function_name, const Arguments& arguments,
            const Services& services) {
  const auto entry = get_functions().find(function_name);
  if (entry == get_functions().end())
    throw InputError("adsegment has no function " + quote_text(function_name) + ".");
  const Function& function = entry->second;
  validate_argument_names(arguments, function_name, function.parameters);
  return api::run_call(Context(parse_thread_count(arguments), services),
                       [&](const Context& context) { return function.run({arguments, context}); });
}

Strings get_function_names() {
  Strings names;
  for (const auto& [name, function] : get_functions()) names.push_back(name);
  return names;
}

}  // namespace adsegment::bindings
