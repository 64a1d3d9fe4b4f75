// A choice is one of a token's experts. Its index is token * chosen + rank.

#include "teams.hpp"

// A team of lanes takes each token, so a wave holds several. Shares are not normalised.
DEVICE void route(RouteArguments a, uint variant) {
  uint teams_per_wave = lane_count() / a.team;
  uint token = (group_x() * wave_count() + wave_index()) * teams_per_wave + lane_index() / a.team;
  uint member = lane_index() % a.team;
  Address scores = a.scores + 4U * min(token, a.tokens - 1U) * a.experts;
  float highest = 0.0F;
  float last_score = 3e38F;
  uint last_expert = 0U;
  for (uint rank = 0U; rank < a.chosen; ++rank) {
    float best = -3e38F;
    uint best_expert = a.experts - 1U;
    for (uint expert = member; expert < a.experts; expert += a.team) {
      float score = load_float(scores + 4U * expert);
      if (score > best && (score < last_score || (score == last_score && expert > last_expert))) {
        best = score;
        best_expert = expert;
      }
    }
    last_score = team_max(best, a.team);
    // Of equal scores, the first expert's wins.
    last_expert = uint(-team_max(-float(best == last_score ? best_expert : a.experts - 1U), a.team));
    highest = rank == 0U ? last_score : highest;
    if (member == 0U && token < a.tokens) {
      store_word(a.choices + 4U * (token * a.chosen + rank), last_expert);
      store_float(a.shares + 4U * (token * a.chosen + rank), exp(last_score - highest));
    }
  }
}

SHARED uint choices_found[threads];

// Lists the choices of the expert that is the grid's x, in order.
DEVICE void list_choices(ListArguments a, uint variant) {
  uint total = a.tokens * a.chosen;
  uint each = (total + threads - 1U) / threads;
  uint first = thread_index() * each;
  uint end = min(first + each, total);
  uint found = 0U;
  for (uint choice = first; choice < end; ++choice) {
    found += load_word(a.choices + 4U * choice) == group_x() ? 1U : 0U;
  }
  choices_found[thread_index()] = found;
  barrier();
  uint listed = 0U;
  for (uint earlier = 0U; earlier < thread_index(); ++earlier) {
    listed += choices_found[earlier];
  }
  Address list = a.lists + 4U * group_x() * (a.tokens + 1U);
  for (uint choice = first; choice < end; ++choice) {
    // NaN scores can make a token choose one expert twice.
    if (load_word(a.choices + 4U * choice) == group_x() && listed < a.tokens) {
      ++listed;
      store_word(list + 4U * listed, choice);
    }
  }
  if (thread_index() == threads - 1U) {
    store_word(list, min(listed, a.tokens));
  }
}

DEVICE void mix_experts(MixArguments a, uint variant) {
  if (grid_thread() < a.columns) {
    float sum = 0.0F;
    float total = 0.0F;
    for (uint choice = group_y() * a.chosen; choice < (group_y() + 1U) * a.chosen; ++choice) {
      float share = load_float(a.shares + 4U * choice);
      sum += share * load_float(a.source + 4U * (choice * a.columns + grid_thread()));
      total += share;
    }
    store_float(a.destination + 4U * (group_y() * a.columns + grid_thread()), sum / total);
  }
}
