#include "simulation/display_log.hpp"

#include <array>

#include "common/format.hpp"
#include "common/memory.hpp"
#include "common/ragged_builders.hpp"
#include "simulation/distributions.hpp"

namespace adsegment::simulation {
namespace {

constexpr double kSecondsPerDay = 86'400;
constexpr double kStartTime = 1'704'067'200;
constexpr double kViewability = 0.5;
constexpr Index kBytesPerUser = 2'000;

struct Campaign {
  std::int32_t id;
  std::int32_t format;
  double first_view_ctr;
  double fatigue;
};

constexpr std::array<Campaign, 8> kCampaigns{{{1, 0, 0.002, 0.5},
                                              {2, 0, 0.004, 1.0},
                                              {3, 0, 0.006, 0.7},
                                              {4, 1, 0.005, 0.4},
                                              {5, 1, 0.008, 0.9},
                                              {6, 1, 0.012, 0.6},
                                              {7, 2, 0.010, 1.1},
                                              {8, 2, 0.020, 0.8}}};

struct ImpressionRow {
  std::int32_t user;
  std::int32_t campaign;
  double time;
  double true_ctr;
  bool clicked;
};

double draw_ctr_multiplier(RandomStream& random) {
  const double group_mean = random.draw_uniform() < 0.1 ? 7.3 : 0.3;
  return group_mean * draw_gamma(random, 3);
}

void add_impressions(std::vector<ImpressionRow>& out, std::int32_t user, RandomStream& random) {
  const double ctr_multiplier = draw_ctr_multiplier(random);
  for (const Campaign& campaign : kCampaigns) {
    if (random.draw_uniform() >= 0.3) continue;
    const double impression_count =
        std::min(500.0, std::ceil(std::exp(2 + 1.1 * draw_normal(random))));
    const double mean_interval =
        std::min(kSecondsPerDay / 3, 10 * kSecondsPerDay / impression_count);
    double time = kStartTime + std::floor(random.draw_uniform() * 80 * kSecondsPerDay);
    double view_count = 0;
    for (int i = 0;
         i < static_cast<int>(impression_count) && time < kStartTime + 91 * kSecondsPerDay; ++i) {
      double ctr = 0;
      if (random.draw_uniform() < kViewability) {
        ctr = std::min(1.0, campaign.first_view_ctr * ctr_multiplier *
                                std::pow(++view_count, -campaign.fatigue));
      }
      out.push_back({user, campaign.id, time, ctr, random.draw_uniform() < ctr});
      time += std::ceil(1 + mean_interval * draw_exponential(random));
    }
  }
}

void add_history(std::vector<ImpressionRow>& out, std::int32_t user, RandomStream& random) {
  for (int click_count = draw_poisson(random, 0.15 * draw_ctr_multiplier(random)); click_count > 0;
       --click_count) {
    const std::int32_t campaign = kCampaigns[random.draw_index(std::ssize(kCampaigns))].id;
    out.push_back({user, campaign,
                   kStartTime - 1 - std::floor(random.draw_uniform() * 92 * kSecondsPerDay), 0,
                   true});
  }
}

template <class Rows, class Getter>
Column make_typed_column(const char* type, const Rows& rows, const Getter& getter) {
  Column column = Table().add_column("", rows, getter)[""];
  column.type = type;
  return column;
}

template <class Rows, class Getter>
Column make_format_column(const Rows& rows, const Getter& get_format) {
  Column names(std::vector<std::string>{"banner", "native", "video"});
  names.type = "text";
  names.codes = std::get<Array<std::int32_t>>(make_typed_column("", rows, get_format).values);
  return names;
}

Table make_event_table(const Array<ImpressionRow>& rows) {
  return Table()
      .add_column("user", rows, &ImpressionRow::user)
      .add_column("campaign", rows, &ImpressionRow::campaign)
      .add_column("time", make_typed_column("time", rows, &ImpressionRow::time));
}

}  // namespace

SimulatedDisplayLog generate_display_log(Index user_count, std::uint64_t seed,
                                         const Context& context) {
  require_memory(user_count, kBytesPerUser, "A log of " + format_count(user_count, "user"),
                 "Lower `users`.");
  // Both tables use the same random stream per user, so they draw the same CTR multiplier.
  const auto generate_rows = [&](void (*add_rows)(std::vector<ImpressionRow>&, std::int32_t,
                                                  RandomStream&)) {
    const auto add_user = [&](Index user, std::vector<ImpressionRow>& out, int /*worker*/) {
      RandomStream random(combine_hash(salt_seed(seed, Salt::kSimulation), user));
      add_rows(out, static_cast<std::int32_t>(user + 1), random);
    };
    return build_ragged_array<ImpressionRow>(context, make_even_blocks(user_count, 2'048), add_user)
        .items;
  };
  const Array<ImpressionRow> rows = generate_rows(add_impressions);
  return {
      make_event_table(rows)
          .add_column("viewed", make_typed_column("bool", rows,
                                                  [](const ImpressionRow& row) {
                                                    return row.true_ctr > 0 ? 1 : 0;
                                                  }))
          .add_column("clicked", make_typed_column(
                                     "bool", rows,
                                     [](const ImpressionRow& row) { return row.clicked ? 1 : 0; }))
          .add_column("ad_format", make_format_column(rows,
                                                      [](const ImpressionRow& row) {
                                                        return kCampaigns[row.campaign - 1].format;
                                                      }))
          .add_column("true_ctr", rows, &ImpressionRow::true_ctr),
      make_event_table(generate_rows(add_history)),
      Table()
          .add_column("campaign", kCampaigns, &Campaign::id)
          .add_column("ad_format", make_format_column(kCampaigns, &Campaign::format))
          .add_column("first_view_ctr", kCampaigns, &Campaign::first_view_ctr)
          .add_column("fatigue", kCampaigns, &Campaign::fatigue)};
}

}  // namespace adsegment::simulation
