#include "report/cell_record.hpp"

#include "report/json_fields.hpp"

namespace gfxcheck {

std::vector<Difference> differences(const Facts& before, const Facts& after) {
  std::map<std::string, Difference> all;
  for (const auto& [name, value] : before) {
    all[name].before = value;
  }
  for (const auto& [name, value] : after) {
    all[name].after = value;
  }
  std::vector<Difference> changed;
  for (const auto& [name, values] : all) {
    if (values.before != values.after || before.contains(name) != after.contains(name)) {
      changed.push_back({name, values.before, values.after});
    }
  }
  return changed;
}

void describe(JsonFields& fields, CellNames& names) {
  fields.essential("id", names.id);
  fields.required("engine", names.engine);
  fields.required("target", names.target);
  fields.optional("driver", NullIfEmpty{names.driver});
  fields.optional("rocm", NullIfEmpty{names.rocm});
  fields.optional("model", NullIfEmpty{names.model});
  if (fields.is_reading()) {
    // Early reports spell a target as the matrix file did.
    names.id = replace_all(names.id, "_" + names.target, "_" + lower_case(names.target));
    names.target = lower_case(names.target);
  }
}

void describe(JsonFields& fields, Expectation& known) {
  fields.optional("case", known.case_glob);
  // The first release has only "class".
  std::string first = known.kinds.empty() ? "" : known.kinds.front();
  fields.optional("class", first);
  fields.optional("classes", known.kinds);
  if (known.kinds.empty()) {
    known.kinds = {first};
  }
  fields.unless_empty("from_build", known.first_build);
  fields.unless_empty("to_build", known.last_build);
  fields.optional("reason", known.reason);
  fields.optional("expires", NullIfEmpty{known.expires});
}

void describe(JsonFields& fields, CellRecord& cell) {
  describe(fields, cell.names);
  // Without these, a failing run would look like a run of something else, and would stop blocking.
  fields.essential("build_sha256", cell.build_sha256);
  fields.essential("setup", cell.setup);
  fields.optional("sources", cell.sources);
  fields.optional("expect", cell.expectations);
}

Json cell_names_json(const CellNames& names) {
  return as_json(names);
}

}  // namespace gfxcheck
