#include "audience/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "stats/gamma_poisson.hpp"
#include "stats/special.hpp"

namespace adsegment::audience {
namespace {

constexpr int kMaxOutlierRounds = 8;
// A double click must not make an outlier.
constexpr Index kMinOutlierClicks = 3;
// Users are assumed to differ at least this much: a coefficient of variation of 0.7.
constexpr double kMaxOutlierShape = 2;
// A niche token has at least this many outliers, at this multiple of their share of all users.
constexpr Index kMinNicheOutliers = 5;
constexpr double kMinNicheEnrichment = 5;
// Its outliers click at most this many ads on average, or their click rates differ between ads by
// at least this multiple of the binomial variance.
constexpr double kMaxNicheClickedAds = 3;
constexpr double kMinNicheDispersion = 1.5;

struct RateTotals {
  double offset = 0;
  double clicks = 0;

  RateTotals& operator+=(const RateTotals& other) {
    return *this = {offset + other.offset, clicks + other.clicks};
  }
};

// Sums over the users who are not outliers, and the number who are.
struct InlierTotals {
  partition::ElementwiseSum<RateTotals> by_ad;
  stats::GammaPoisson by_user;
  Index outlier_count = 0;

  InlierTotals& operator+=(const InlierTotals& other) {
    by_ad += other.by_ad;
    by_user += other.by_user;
    outlier_count += other.outlier_count;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("by_ad", self.by_ad);
    visit("by_user", self.by_user);
    visit("outlier_count", self.outlier_count);
  }
};

// Applies an OutlierModel to the events and history of one partition.
class OutlierDetector {
 public:
  struct Result {
    Index clicks = 0;
    double expected_clicks = 0;
    bool is_outlier = false;
  };

  OutlierDetector(const Audience& audience, const OutlierModel& model, const Context& context)
      : audience_(&audience),
        model_(&model),
        ad_codes_(model.ads.find_codes(audience.events.ads)),
        history_ad_codes_(model.history_ads.find_codes(audience.history.exposures.ids)),
        niche_token_codes_(model.niche_tokens.find_codes(audience.corpus.vocabulary.tokens)),
        offsets_(model.offsets.compute_offsets(audience.events, context)) {}

  // Calls `visit(index into OutlierModel::click_rates, offset, clicks)` for each exposure of
  // `user`.
  template <class Visit>
  void for_each_exposure(Index user, const Visit& visit) const {
    const RaggedArray<Exposure>& exposures = audience_->events.by_user;
    for (Index i = exposures.offsets[user]; i < exposures.offsets[user + 1]; ++i) {
      const Exposure& exposure = exposures.items[i];
      visit(Index{ad_codes_[exposure.ad]},
            offsets_.empty() ? exposure.impressions : double{offsets_[i]}, exposure.clicks);
    }
    for (const PastExposure& exposure : audience_->history.exposures[user]) {
      visit(model_->ads.size() + history_ad_codes_[exposure.ad], exposure.impressions,
            exposure.clicks);
    }
  }

  Result test_user(Index user) const {
    Result result;
    if (model_->click_rates.empty()) return result;
    for_each_exposure(user, [&](Index ad, double offset, Index clicks) {
      result.clicks += clicks;
      result.expected_clicks += offset * model_->click_rates[ad];
    });
    result.is_outlier = result.clicks >= kMinOutlierClicks &&
                        compute_outlier_p_value(result.clicks, result.expected_clicks,
                                                model_->shape) < model_->max_p_value &&
                        !has_niche_token(user);
    return result;
  }

 private:
  bool has_niche_token(Index user) const {
    return std::ranges::any_of(audience_->corpus.documents[user], [&](TokenCount entry) {
      return niche_token_codes_[entry.token] >= 0;
    });
  }

  const Audience* audience_;
  const OutlierModel* model_;
  std::vector<Code> ad_codes_;
  std::vector<Code> history_ad_codes_;
  std::vector<Code> niche_token_codes_;
  Array<float> offsets_;
};

InlierTotals sum_inliers(const Audience& audience, const OutlierModel& model,
                         const Context& context) {
  // Limits memory: each block holds a partial sum for every ad.
  constexpr Index kMaxBlockCount = 16;
  const OutlierDetector detector(audience, model, context);
  const Index user_count = audience.get_users().size();
  const Blocks blocks = make_even_blocks(user_count, user_count / kMaxBlockCount + kRowsPerBlock);
  return sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
    InlierTotals totals;
    totals.by_ad.elements.resize(model.ads.size() + model.history_ads.size());
    InterruptCounter interrupt_counter;
    for (Index user = block.begin; user < block.end; ++user) {
      interrupt_counter.increment();
      const OutlierDetector::Result result = detector.test_user(user);
      if (result.is_outlier) {
        ++totals.outlier_count;
        continue;
      }
      totals.by_user.add(result.clicks, result.expected_clicks);
      detector.for_each_exposure(user, [&](Index ad, double offset, Index clicks) {
        totals.by_ad.elements[ad] += {offset, static_cast<double>(clicks)};
      });
    }
    return totals;
  });
}

// Shrinks each rate toward the overall rate by one click, so that none is 0.
std::vector<double> estimate_click_rates(const std::vector<RateTotals>& by_ad) {
  RateTotals overall{1, 1};
  for (const RateTotals& ad : by_ad) overall += ad;
  std::vector<double> rates(by_ad.size());
  std::ranges::transform(by_ad, rates.begin(), [&](const RateTotals& ad) {
    return (ad.clicks + 1) / (ad.offset + overall.offset / overall.clicks);
  });
  return rates;
}

struct TokenUnion {
  Dictionary tokens;

  TokenUnion& operator+=(const TokenUnion& other) {
    tokens = merge_dictionaries(tokens, other.tokens);
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("tokens", self.tokens);
  }
};

TokenUnion collect_outlier_tokens(const Audience& audience, const OutlierModel& model,
                                  const Context& context) {
  const Mask is_outlier = find_outliers(audience, model, context);
  const Dictionary& tokens = audience.corpus.vocabulary.tokens;
  Mask is_outlier_token(tokens.size());
  for (const Index user : make_interruptible_range(std::ssize(is_outlier))) {
    if (is_outlier[user] == 0) continue;
    for (const TokenCount entry : audience.corpus.documents[user])
      is_outlier_token[entry.token] = 1;
  }
  return {filter_dictionary(tokens, is_outlier_token)};
}

// Sums over the users of a token. All members except `user_count` cover only its outliers. They are
// integers, so that the sums are independent of the partitioning.
struct TokenTotals {
  static constexpr double kChiSquareScale = 1'024;

  Index user_count = 0;
  Index outlier_count = 0;
  Index clicked_ad_count = 0;
  // Pearson's statistic for one click rate per user across ads, times kChiSquareScale.
  Index scaled_chi_square = 0;
  Index degrees_of_freedom = 0;

  TokenTotals& operator+=(const TokenTotals& other) {
    return *this = {user_count + other.user_count, outlier_count + other.outlier_count,
                    clicked_ad_count + other.clicked_ad_count,
                    scaled_chi_square + other.scaled_chi_square,
                    degrees_of_freedom + other.degrees_of_freedom};
  }

  bool is_niche(double overall_outlier_share) const {
    const auto outliers = static_cast<double>(outlier_count);
    if (outlier_count < kMinNicheOutliers ||
        outliers < kMinNicheEnrichment * overall_outlier_share * static_cast<double>(user_count)) {
      return false;
    }
    const auto degrees = static_cast<double>(degrees_of_freedom);
    return static_cast<double>(clicked_ad_count) <= kMaxNicheClickedAds * outliers ||
           static_cast<double>(scaled_chi_square) / kChiSquareScale >
               kMinNicheDispersion * degrees + 3 * std::sqrt(2 * degrees);
  }
};

// Adds one outlier's `exposures` of one period to `totals`.
template <class Exposures>
void add_outlier_exposures(const Exposures& exposures, TokenTotals& totals) {
  double impressions = 0;
  double clicks = 0;
  Index clicked_ad_count = 0;
  for (const auto& exposure : exposures) {
    impressions += exposure.impressions;
    clicks += exposure.clicks;
    clicked_ad_count += exposure.clicks > 0 ? 1 : 0;
  }
  totals.clicked_ad_count = std::max(totals.clicked_ad_count, clicked_ad_count);
  if (clicks == 0 || clicks == impressions) return;
  const double rate = clicks / impressions;
  for (const auto& exposure : exposures) {
    const double expected = rate * exposure.impressions;
    const double residual = exposure.clicks - expected;
    totals.scaled_chi_square +=
        std::llround(TokenTotals::kChiSquareScale * residual * residual / (expected * (1 - rate)));
  }
  totals.degrees_of_freedom += std::ssize(exposures) - 1;
}

partition::ElementwiseSum<TokenTotals> sum_users_by_token(const Audience& audience,
                                                          const OutlierModel& model,
                                                          const Dictionary& tokens,
                                                          const Context& context) {
  const Mask is_outlier = find_outliers(audience, model, context);
  const std::vector<Code> codes = tokens.find_codes(audience.corpus.vocabulary.tokens);
  partition::ElementwiseSum<TokenTotals> by_token{std::vector<TokenTotals>(tokens.size())};
  for (const Index user : make_interruptible_range(std::ssize(is_outlier))) {
    TokenTotals totals{1, is_outlier[user] != 0 ? 1 : 0};
    if (is_outlier[user] != 0) {
      add_outlier_exposures(audience.events.by_user[user], totals);
      add_outlier_exposures(audience.history.exposures[user], totals);
    }
    for (const TokenCount entry : audience.corpus.documents[user]) {
      if (codes[entry.token] >= 0) by_token.elements[codes[entry.token]] += totals;
    }
  }
  return by_token;
}

Dictionary find_niche_tokens(const PartitionedAudience& audience, const OutlierModel& model,
                             const Context& context) {
  const Dictionary tokens =
      partition::reduce_partitions<"audience.collect_outlier_tokens", collect_outlier_tokens>(
          context, audience.partitions, model)
          .tokens;
  const std::vector<TokenTotals> by_token =
      partition::reduce_partitions<"audience.sum_users_by_token", sum_users_by_token>(
          context, audience.partitions, model, tokens)
          .elements;
  const double outlier_share = static_cast<double>(model.outlier_count) /
                               static_cast<double>(audience.summary.events.user_count);
  Mask is_niche(tokens.size());
  for (Code token = 0; token < tokens.size(); ++token) {
    if (!by_token[token].is_niche(outlier_share)) continue;
    // Outliers are overrepresented in a history's click tokens by construction.
    const bool is_click_token =
        audience.summary.sources.has_history && tokens.format_id(token).starts_with("clicked=");
    is_niche[token] = is_click_token ? 0 : 1;
  }
  return filter_dictionary(tokens, is_niche);
}

}  // namespace

double compute_outlier_p_value(Index clicks, double expected_clicks, double shape) {
  const auto count = static_cast<double>(clicks);
  if (count <= expected_clicks) return 1;
  const double q = expected_clicks / (expected_clicks + shape);
  const double log_zero_probability = shape * std::log1p(-q);
  const double log_probability = stats::log_gamma(count + shape) - stats::log_gamma(shape) -
                                 stats::log_gamma(count + 1) + count * std::log(q) +
                                 log_zero_probability;
  // The ratio of consecutive probabilities moves monotonically from its value at `clicks` to q.
  const double max_ratio = q * std::max(1.0, (count + shape) / (count + 1));
  return std::min(1.0,
                  std::exp(log_probability) / (1 - max_ratio) / -std::expm1(log_zero_probability));
}

OutlierModel fit_outlier_model(const PartitionedAudience& audience, double max_p_value,
                               const Context& context) {
  const AudienceSummary& summary = audience.summary;
  OutlierModel model{max_p_value, 1, summary.events.ads, summary.history.ads, {}, {}};
  if (summary.events.schema.has_strata) {
    const partition::Partitioned<Events> events = extract_events(audience.partitions, context);
    model.offsets = fit_offset_model(events, build_stratum_index(events, summary.events, context),
                                     false, context);
  }
  const auto sum_all_inliers = [&] {
    return partition::reduce_partitions<"audience.sum_inliers", sum_inliers>(
        context, audience.partitions, model);
  };
  // Round 0 has no click rates, so it finds no outliers and only sums the ads.
  for (int round = 0;; ++round) {
    const InlierTotals totals = sum_all_inliers();
    const bool is_stable = round > 1 && totals.outlier_count == model.outlier_count;
    model.outlier_count = totals.outlier_count;
    if (is_stable || round == kMaxOutlierRounds) break;
    model.click_rates = estimate_click_rates(totals.by_ad.elements);
    if (round > 0) model.shape = std::min(totals.by_user.estimate_shape(), kMaxOutlierShape);
  }
  if (model.outlier_count < kMinNicheOutliers) return model;
  model.niche_tokens = find_niche_tokens(audience, model, context);
  if (model.niche_tokens.size() > 0) model.outlier_count = sum_all_inliers().outlier_count;
  return model;
}

Mask find_outliers(const Audience& audience, const OutlierModel& model, const Context& context) {
  const OutlierDetector detector(audience, model, context);
  Mask is_outlier(audience.get_users().size());
  for_each_index(context, audience.events.by_user.make_blocks(), [&](Index user) {
    is_outlier[user] = detector.test_user(user).is_outlier ? 1 : 0;
  });
  return is_outlier;
}

}  // namespace adsegment::audience
