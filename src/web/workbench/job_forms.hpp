#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "web/workbench/json.hpp"

namespace geoshard::web::workbench {

/// A value of a form that the workbench does not pass on to the job.
struct RefusedField : std::runtime_error {
  RefusedField(std::string name, const std::string& reason)
      : std::runtime_error(reason), option(std::move(name)) {}

  std::string option;
};

/// The jobs that write files, each with the options that stay within the root folder.
class JobForms {
 public:
  /// From what `geoshard --describe` prints.
  explicit JobForms(const std::string& description);

  /// In the layout of that description.
  const Json& jobs() const { return jobs_; }

  /// The job file for a form's values, which are lists of text by option. Its outputs go to
  /// `folder`. Throws for whatever the form does not offer.
  Json job_file(const std::string& job, const Json& values,
                const std::filesystem::path& folder) const;

  /// The arguments of `geoshard` that say the same as a job file.
  std::vector<std::string> arguments_for(const Json& job_file) const;

 private:
  Json jobs_ = Json::array();
};

}  // namespace geoshard::web::workbench
