#include "audience/audience_rows.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "audience/recode.hpp"

namespace adsegment::audience {
namespace {

// A reader for each table that is present.
struct AudienceReaders {
  std::optional<TableReader> events;
  std::optional<TableReader> behaviour;
  std::optional<TableReader> attributes;

  AudienceReaders(const partition::Frames& frames, const ColumnMap& columns) {
    if (auto frame = frames.find_frame("events")) events = make_events_reader(*frame, columns);
    if (auto frame = frames.find_frame("behaviour")) {
      behaviour = make_behaviour_reader(*frame, columns);
    }
    if (auto frame = frames.find_frame("attributes")) {
      attributes = make_attributes_reader(*frame, columns);
    }
    std::vector<const TableReader*> readers;
    for (const auto* reader : {&events, &behaviour, &attributes}) {
      if (*reader) readers.push_back(&**reader);
    }
    TableReader::validate_column_map(columns, readers);
  }
};

BehaviourRows read_named_matrix(const SparseMatrix& matrix, const Dictionary& unknown_users,
                                Removals& removals, const Context& context) {
  if (!matrix.row_names) {
    throw InputError(
        "behaviour is a matrix whose rows have no names, so they cannot be matched with the "
        "events' users. Name them: rownames() in R, adsegment.TokenMatrix in Python.");
  }
  return read_behaviour_rows(matrix, "behaviour", unknown_users, removals, context);
}

}  // namespace

std::vector<Dictionary*> AudienceRows::get_user_dictionaries() {
  std::vector<Dictionary*> dictionaries;
  if (has_events) dictionaries.push_back(&events.users.dictionary);
  if (has_behaviour) dictionaries.push_back(&behaviour.users.dictionary);
  if (attributes) dictionaries.push_back(&attributes->users);
  return dictionaries;
}

Dictionary AudienceRows::unify_users(const Context& context) {
  const std::vector<Dictionary*> dictionaries = get_user_dictionaries();
  Dictionary users = *dictionaries.front();
  for (Index i = 1; i < std::ssize(dictionaries); ++i) {
    users = merge_dictionaries(users, *dictionaries[i]);
  }
  if (has_events && dictionaries.size() > 1) events.users.recode(users, context);
  if (dictionaries.size() > 1) behaviour.users.recode(users, context);
  behaviour.users.dictionary = users;
  if (attributes) {
    RaggedArray<AttributeValue>& values = attributes->attributes.values.by_user;
    values = expand_groups(values, attributes->users, users);
    attributes->users = users;
  }
  return users;
}

AudienceRows read_audience_rows(const partition::Frames& frames, const SparseMatrix* matrix,
                                const ReadOptions& options, const Context& context) {
  const AudienceReaders readers(frames, options.columns);
  AudienceRows rows;
  rows.has_events = readers.events.has_value();
  rows.has_behaviour = readers.behaviour || matrix != nullptr;
  if (readers.events) {
    rows.events = read_event_rows(*readers.events, options.unknown_users, rows.removals, context);
    if (options.requires_cost && !rows.events.costs) readers.events->read_required_field("cost");
    rows.token_columns = read_token_columns(*readers.events, options.token_columns, context);
  }
  if (matrix != nullptr) {
    rows.behaviour = read_named_matrix(*matrix, options.unknown_users, rows.removals, context);
  } else if (readers.behaviour) {
    rows.behaviour = read_behaviour_rows(*readers.behaviour, options.unknown_users, options.pattern,
                                         rows.removals, context);
    if (options.reads_queries && readers.behaviour->has_column("query")) {
      rows.queries = read_ids(readers.behaviour->read_required_field("query"), context);
    }
  }
  if (options.reads_event_times && readers.events) {
    rows.event_times = read_times(readers.events->read_required_field("time"), context);
  }
  if (options.reads_behaviour_times && readers.behaviour) {
    const Field field = readers.behaviour->read_required_field("time");
    rows.behaviour_times =
        options.reads_event_times
            ? read_comparable_times(field, rows.event_times.are_timestamps, context)
            : read_times(field, context);
  }
  if (readers.attributes) {
    rows.attributes = read_attribute_rows(*readers.attributes, options.attribute_schema,
                                          options.unknown_users, rows.removals, context);
  }
  return rows;
}

AudienceRows read_partition_rows(const partition::Frames& frames, const ReadOptions& options,
                                 const Context& context) {
  AudienceRows rows = read_audience_rows(frames, nullptr, options, context);
  // All tables get the same user id type, so that the output type does not depend on which ids a
  // partition contains.
  const std::vector<Dictionary*> dictionaries = rows.get_user_dictionaries();
  std::string type = dictionaries.front()->type;
  for (const Dictionary* users : dictionaries) {
    if (users->type != type) type = type == "text" || users->type == "text" ? "text" : "int64";
  }
  for (Dictionary* users : dictionaries) users->type = type;
  return rows;
}

void partition_by_user(partition::InputTables& tables, const ReadOptions& options,
                       const Context& context) {
  const AudienceReaders readers(tables.local_value, options.columns);
  std::vector<partition::PartitionSpec> specs;
  if (readers.events) {
    Strings token_columns;
    for (const std::string& name : readers.events->get_column_names()) {
      if (find_column_index(options.token_columns, name)) token_columns.push_back(name);
    }
    specs.push_back({*readers.events, "user", token_columns,
                     options.reads_event_times ? Strings() : Strings{"time"}});
  }
  if (readers.behaviour) {
    specs.push_back({*readers.behaviour, "user"});
    if (!options.reads_behaviour_times) specs.back().skipped_roles.emplace_back("time");
    if (!options.reads_queries) specs.back().skipped_roles.emplace_back("query");
  }
  if (readers.attributes) specs.push_back({*readers.attributes, "user", std::nullopt});
  const auto validate_schema = [&](const partition::Frames& empty_frames) {
    read_partition_rows(empty_frames, options, context.make_subcontext(0));
  };
  tables.partition_tables(specs, options.unknown_users, validate_schema, context);
}

Times read_comparable_times(const Field& field, bool events_are_instants, const Context& context) {
  Times times = read_times(field, context);
  if (times.are_timestamps != events_are_instants) {
    field.throw_column_error(std::string("it is in ") +
                             (times.are_timestamps ? "dates" : "plain numbers") +
                             " and the events' times are not. Give all times in the same way.");
  }
  return times;
}

}  // namespace adsegment::audience
