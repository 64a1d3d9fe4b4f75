#include "dashboards/site/plot.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "dashboards/site/page.hpp"

namespace gfxcheck::site {
namespace {

constexpr double left = 52;
constexpr double right = 388;
constexpr double top = 12;
constexpr double bottom = 140;

double x_at(double value, double first, double last) {
  constexpr double margin = 8;
  const double share = last > first ? std::clamp((value - first) / (last - first), 0.0, 1.0) : 0.5;
  return std::lerp(left + margin, right - margin, share);
}

Html level(double y, std::string_view label, std::string_view kind = "") {
  return html(
      R"(<line class="{0}" x1="{1}" x2="{2}" y1="{3:.0f}" y2="{3:.0f}"/><text x="{4}" y="{5:.0f}" text-anchor="end">{6}</text>)",
      kind, left, right, y, left - 4, y + 4, label);
}

Html point(double x, double y, bool is_wrong, const std::string& hint = "") {
  const Html title = if_any("<title>{}</title>", hint);
  return is_wrong ? html(R"(<path class="wrong" d="M{:.1f} {:.1f}l7 7m0-7l-7 7">{}</path>)", x - 3.5, y - 3.5,
                         title)
                  : html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5">{}</circle>)", x, y, title);
}

Html figure(const std::string& caption, const Html& drawing, const std::string& first,
            const std::string& last) {
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg class="plot" viewBox="0 0 400 164" role="img" aria-label="{0}">{1}
<text x="{2}" y="159">{3}</text><text x="{4}" y="159" text-anchor="end">{5}</text></svg></figure>)",
      caption, drawing, left, first, right, last == first ? "" : last);
}

// From a thousandth of the limit to a hundred times it. The top is for NaN.
double y_of_share(double share) {
  constexpr double lowest = -3;
  constexpr double highest = 2;
  const double power = std::clamp(std::log10(std::max(share, 1e-9)), lowest, highest);
  return std::lerp(bottom, top + 22, (power - lowest) / (highest - lowest));
}

}  // namespace

Html error_plot(const PhaseResult& phase) {
  constexpr size_t most_points = 256;
  const auto points = std::span(phase.by_position).first(std::min(most_points, phase.by_position.size()));
  if (points.empty()) {
    return {};
  }
  Html drawing = html("{}{}{}{}", level(top, "NaN"), level(y_of_share(100), "≥100×"),
                      level(y_of_share(1), "limit", "limit"), level(y_of_share(0.01), "0.01×"));
  const double first = points.front().position;
  const double last = points.back().position;
  for (const auto& [position, share] : points) {
    const bool is_finite = std::isfinite(share);
    drawing +=
        point(x_at(position, first, last), is_finite ? y_of_share(share) : top, !is_finite || share > 1);
  }
  return figure(fmt::format("Error by position, in {}. Crosses are wrong.", phase.name), drawing,
                fmt::format("token {:.0f}", first + 1), fmt::format("token {:.0f}", last + 1));
}

Html speed_plot(const std::string& name, const std::vector<SpeedPoint>& points) {
  constexpr size_t label_letters = 24;
  const double fastest = std::ranges::max(points, {}, &SpeedPoint::rate).rate;
  Html line;
  Html dots;
  for (size_t index = 0; index < points.size(); ++index) {
    const SpeedPoint& each = points[index];
    const double x = x_at(static_cast<double>(index), 0, static_cast<double>(points.size() - 1));
    const double y = std::lerp(bottom, top, each.rate / fastest);
    line += html("{:.1f},{:.1f} ", x, y);
    dots += point(x, y, each.is_slower, fmt::format("{}: {:.5g}", each.build, each.rate));
  }
  return figure(name + ". Tokens a second. Crosses are slowdowns.",
                html(R"({}{}<polyline points="{}"/>{})", level(top, fmt::format("{:.5g}", fastest)),
                     level(bottom, "0"), line, dots),
                clipped(points.front().build, label_letters), clipped(points.back().build, label_letters));
}

}  // namespace gfxcheck::site
