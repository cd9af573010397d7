#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "io/bytes/output_file.hpp"
#include "io/write/result_sample.hpp"
#include "web/report.hpp"

/// What `--map` and `geoshard map` share.
namespace geoshard {

/// Throws a UsageError unless the name is a page's, so that a slip replaces no data.
void check_page_name(std::string_view path);

Option& declare_tiles_option(OptionList& options);

/// `--map` and `--tiles`, for JobMap.
void declare_map_options(OptionList& options);

/// Serves as web::InputSettings.
InputOptions input_settings(const web::GivenOptions& given, const std::string& prefix);

/// The page that a job's `--map` asks for. Make it before the job, so that a refusal comes early.
class JobMap {
 public:
  explicit JobMap(const Command& command);

  /// Replaces one of the same name, as a job may start again.
  void add(ResultSample sample);

  void draw(const Summary& summary);

 private:
  const Command& command_;
  OutputFile page_;
  std::vector<ResultSample> samples_;
};

}  // namespace geoshard
