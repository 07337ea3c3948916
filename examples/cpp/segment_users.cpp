// Chooses a segment count by cross-validation, fits and saves a model, and applies the saved model
// to a new user.
#include <adsegment/adsegment.hpp>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <variant>
#include <vector>

namespace {

void print_lines(const adsegment::Strings& lines) {
  for (const std::string& line : lines) std::cout << line << '\n';
  std::cout << '\n';
}

void fit_and_save_model(const std::string& model_path) {
  const adsegment::SearchLog log = adsegment::simulate_search_log(5'000, {.interests = 8});
  const adsegment::Audience audience =
      adsegment::clean_audience(adsegment::as_audience(log.events, log.behaviour));
  print_lines(audience.format_summary());

  const adsegment::LdaOptions lda{.iterations = 30, .seed = 7};
  const adsegment::Study study =
      adsegment::cross_validate(audience, {.k = {2, 8, 16}, .folds = 3, .lda = lda});
  print_lines(study.format_summary());

  const adsegment::LdaModel model = adsegment::fit_lda(audience, study.get_best_k(), lda);
  print_lines(model.format_summary());
  adsegment::save_model(model, model_path);
}

void assign_new_user(const std::string& model_path) {
  const auto model = std::get<adsegment::LdaModel>(adsegment::load_model(model_path));
  adsegment::Table behaviour;
  behaviour.add_column("user", adsegment::Strings(3, "new user"));
  behaviour.add_column("token", std::vector<std::int32_t>{1, 2, 3});

  const auto segments = std::get<adsegment::Table>(adsegment::assign_segments(model, behaviour));
  std::cout << segments["user"].get_text(0) << ": segment " << segments["segment"].get_number(0)
            << '\n';
}

}  // namespace

// NOLINTNEXTLINE(misc-const-correctness): the standard fixes the signature.
int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: segment_users MODEL_PATH\n";
    return 2;
  }
  try {
    fit_and_save_model(argv[1]);
    assign_new_user(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
