#include <kduel/report/trend.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/report/formats.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel {

namespace {
using namespace report;

constexpr double chart_width = 420;
constexpr double chart_height = 110;
constexpr double scale_width = 64;  // left of the chart, for its times

tone tone_of(const level_step& step) { return step.after_s > step.before_s ? tone::bad : tone::good; }

section step_section(const trend& shown, const case_titles& titles) {
  section steps{"Where the times changed",
                {{"case", column_kind::key},
                 {"side", column_kind::key},
                 {"before"},
                 {"after"},
                 {"change", column_kind::word},
                 {"between", column_kind::word}}};
  for (const auto& series : shown.series) {
    for (const auto& step : series.steps) {
      steps.rows.push_back({{{titles.of(series.id)},
                             {series.label},
                             {time_text(step.before_s)},
                             {time_text(step.after_s)},
                             {pace_text(step.before_s / step.after_s), tone_of(step)},
                             {series.titles[step.at - 1] + ".." + series.titles[step.at]}},
                            step.after_s / step.before_s});
    }
  }
  return steps;
}

section series_section(const trend& shown, const case_titles& titles) {
  section all{
      "All series",
      {{"case", column_kind::key}, {"side", column_kind::key}, {"results"}, {"first"}, {"last"}, {"least"}, {"most"}}};
  for (const auto& series : shown.series) {
    const auto [least, most] = std::ranges::minmax(series.times_s);
    const bool is_current = series.points.back() + 1 == shown.points.size();
    all.rows.push_back({{{titles.of(series.id)},
                         {series.label},
                         {std::to_string(series.points.size())},
                         {time_text(series.times_s.front())},
                         is_current ? phrase{time_text(series.times_s.back())} : phrase{"not timed", tone::doubtful},
                         {time_text(least)},
                         {time_text(most)}}});
  }
  return all;
}

document document_of(const trend& shown, const case_titles& titles) {
  section steps = step_section(shown, titles);
  document whole{{fmt::format("{} in {} series over {}", count_text(steps.rows.size(), "step"), shown.series.size(),
                              count_text(shown.points.size(), "result"))},
                 {series_section(shown, titles)}};
  if (!steps.rows.empty()) { whole.problems.push_back(std::move(steps)); }
  return whole;
}

std::string chart_of(const trend& shown, const case_titles& titles, const trend_series& series) {
  // A range of at least the threshold each way, so that noise does not fill the picture.
  const double least = std::ranges::min(series.times_s) / (1 + series.threshold);
  const double most = std::ranges::max(series.times_s) * (1 + series.threshold);
  const auto x_of = [&](std::size_t at) {
    return scale_width +
           chart_width * (static_cast<double>(series.points[at]) + 0.5) / static_cast<double>(shown.points.size());
  };
  std::string line;
  for (std::size_t at = 0; at < series.times_s.size(); ++at) {
    line += fmt::format("{}{:.1f} {:.1f}", at == 0 ? 'M' : 'L', x_of(at),
                        chart_height * (most - series.times_s[at]) / (most - least));
  }
  std::string marks;
  for (const auto& step : series.steps) {
    marks += fmt::format(R"(<path class="{}" stroke="currentColor" stroke-dasharray="3 3" d="M{:.1f} 0V{}"/>)",
                         name_of(tone_of(step)), (x_of(step.at - 1) + x_of(step.at)) / 2, chart_height);
  }
  const auto label = [](double x, double y, const char* anchor, const std::string& text) {
    return fmt::format(R"(<text x="{}" y="{}" style="text-anchor:{}">{}</text>)", x, y, anchor, markup_text(text));
  };
  const double right = scale_width + chart_width;
  marks += label(scale_width - 6, 8, "end", time_text(most)) +
           label(scale_width - 6, chart_height, "end", time_text(least)) +
           label(scale_width, chart_height + 16, "start", clipped(series.titles.front(), 30)) +
           label(right, chart_height + 16, "end", clipped(series.titles.back(), 30));
  return fmt::format(
      R"(<figure><figcaption>{}: {}</figcaption><svg width="{}" height="{}">)"
      R"(<path class="grid" fill="none" d="M{} 0V{}H{}"/><g class="series"><path d="{}"/></g>{}</svg></figure>)"
      "\n",
      markup_text(titles.of(series.id)), markup_text(series.label), right, chart_height + 22, scale_width, chart_height,
      right, line, marks);
}

std::string charts_of(const trend& shown, const case_titles& titles) {
  std::string with_steps;
  std::string level;
  for (const auto& series : shown.series) {
    (series.steps.empty() ? level : with_steps) += chart_of(shown, titles, series);
  }
  return R"(<section><h2>Over time</h2><div class="charts">)" + with_steps + level + "</div></section>\n";
}
}  // namespace

std::string render_trend(const trend& shown, report_format format, bool colour) {
  result outline;
  for (const auto& series : shown.series) { outline.cases.push_back({series.id}); }
  const case_titles titles(outline);
  switch (format) {
    case report_format::table: return render_terminal(document_of(shown, titles), colour);
    case report_format::md: return render_markdown(document_of(shown, titles), "");
    case report_format::html: return render_html(document_of(shown, titles), charts_of(shown, titles));
    default: fail_input("a trend has no {} format; use table, md or html", name_of(format));
  }
}

}  // namespace kduel
