#include "lda/batch/batches.hpp"

#include <algorithm>

#include "common/prefetch.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::lda::batch {
namespace {

constexpr Index kMaxTaskCount = 256;
constexpr Index kMinTaskSize = 512;

// `word_by_token` is scratch space: every element is `kNoCode` on entry and on return.
Batch make_batch(const audience::Corpus& corpus, std::span<const Code> users, Weighting weighting,
                 std::vector<Code>& word_by_token, const Context& context) {
  Batch batch;
  Buffer<Index> starts{0};
  for (const Code user : users)
    starts.push_back(starts.back() + std::ssize(corpus.documents[user]));
  Buffer<Batch::Entry> entries(starts.back());
  batch.token_by_word.resize(entries.size() + 1);
  Code word_count = 0;
  for (Index i = 0, entry_index = 0; i < std::ssize(users); ++i) {
    prefetch_upcoming_groups(corpus.documents, users, i);
    for (const audience::TokenCount entry : corpus.documents[users[i]]) {
      // Branchless, because `is_new` is unpredictable.
      const Code is_new = word_by_token[entry.token] == kNoCode ? 1 : 0;
      batch.token_by_word[word_count] = entry.token;
      word_count += is_new;
      word_by_token[entry.token] += is_new * word_count;
      entries[entry_index++] = {word_by_token[entry.token], get_token_weight(entry, weighting)};
    }
  }
  batch.token_by_word.resize(word_count);
  batch.token_by_word.shrink_to_fit();
  for (const Code token : batch.token_by_word) word_by_token[token] = kNoCode;

  const Index task_size = std::max(starts.back() / kMaxTaskCount, kMinTaskSize);
  batch.by_user = {std::move(starts), std::move(entries)};
  const RaggedArray<Batch::Entry>& by_user = batch.by_user;
  batch.by_word = group_items<Batch::Posting>(
      context, std::ssize(users), word_count, [&](Index user, const auto& emit) {
        for (Index entry_index = by_user.offsets[user]; entry_index < by_user.offsets[user + 1];
             ++entry_index) {
          emit(by_user.items[entry_index].word,
               {static_cast<std::int32_t>(user), static_cast<std::int32_t>(entry_index)});
        }
      });
  batch.user_tasks = by_user.make_blocks(task_size);
  batch.word_tasks = batch.by_word.make_blocks(task_size);
  return batch;
}

}  // namespace

std::vector<Batch> make_batches(const audience::Corpus& corpus, const std::vector<Code>& users,
                                Index max_batch_size, Weighting weighting, const Context& context) {
  const Index batch_count = (std::ssize(users) + max_batch_size - 1) / max_batch_size;
  std::vector<Batch> batches(batch_count);
  PerWorker<std::vector<Code>> scratch(
      context, [&] { return std::vector(corpus.vocabulary.tokens.size(), kNoCode); });
  run_tasks(context, batch_count, [&](Index i, int worker) {
    const Index begin = i * std::ssize(users) / batch_count;
    const Index end = (i + 1) * std::ssize(users) / batch_count;
    batches[i] = make_batch(corpus, std::span(users).subspan(begin, end - begin), weighting,
                            scratch[worker], context.limit_threads(1));
  });
  return batches;
}

}  // namespace adsegment::lda::batch
