#include "jobs/cluster/graph.hpp"

#include <algorithm>

#include "engine/shuffle.hpp"
#include "jobs/cluster/segments/similarity.hpp"

namespace geoshard::cluster {
namespace {

/// Two segments in the first of the slices that they share.
struct Edge {
  Standing a;
  Standing b;
  std::uint32_t sim;
  std::uint16_t first_slice;
  std::uint16_t last_slice;
};

void find_edges(Job& job, Segments& segments, Buckets& edges, Moments& sims) {
  std::uint64_t count = 0;
  const auto add_edge = [&](const Segment& a, const Segment& b, std::uint32_t sim) {
    ++count;
    const auto first = static_cast<std::uint16_t>(std::max(a.first_slice, b.first_slice));
    const auto last = static_cast<std::uint16_t>(std::min(a.last_slice, b.last_slice));
    if (first > last) return;
    sims.add(sim, first, last);
    edges.push(0, Edge{{a.vote, a.node_in(first)}, {b.vote, b.node_in(first)}, sim, first, last});
  };

  Similarity similarity;
  std::vector<Segment> own;
  std::vector<Segment> other;
  std::vector<Link> links;
  std::uint64_t links_done = 0;
  segments.cuts.read([&](std::uint64_t key, Bytes cuts) {
    const bool is_own = static_cast<std::uint32_t>(key) == 0;
    std::vector<Segment>& target = is_own ? own : other;
    target.clear();
    append_all(target, cuts);
    if (is_own) {
      job.progress(links_done, segments.kept_links);
      return;
    }
    links.clear();
    decode_links(segments.kept.take(), key >> 32, links);
    similarity.compare(links, own, other, add_edge);
    links_done += links.size();
  });
  job.count("edges", count);
}

void send_arcs(const Edge& edge, const Graph& graph, Buckets& outgoing) {
  for (std::uint32_t slice = edge.first_slice; slice <= edge.last_slice; ++slice) {
    if (edge.sim < graph.least_sim[slice]) continue;
    const auto may_be_elected = [&](const Standing& standing) {
      return static_cast<double>(standing.vote) >= graph.least_vote[slice];
    };
    const auto send = [&](const Standing& from, const Standing& to) {
      if (!may_be_elected(from)) return;
      outgoing.push(owner_of(from.node), Arc{from, to, edge.sim, may_be_elected(to) && to < from});
    };
    const Standing a{edge.a.vote, edge.a.node + (slice - edge.first_slice)};
    const Standing b{edge.b.vote, edge.b.node + (slice - edge.first_slice)};
    send(a, b);
    send(b, a);
  }
}

}  // namespace

void build_graph(Job& job, const ClusterOptions& options, Segments& segments, Graph& graph) {
  job.phase("compare");
  graph.least_vote = segments.votes.thresholds(job.comm(), options.k_x);
  Buckets edges(job.pool(), 1);
  Moments sims(graph.least_vote.size());
  find_edges(job, segments, edges, sims);
  graph.least_sim = sims.thresholds(job.comm(), options.alpha_x);

  Buckets outgoing(job.pool(), job.comm().size());
  edges.drain(0, [&](Bytes chunk) {
    for (const Edge& edge : records_in<Edge>(chunk)) send_arcs(edge, graph, outgoing);
  });
  shuffle(job.comm(), outgoing, [&](Bytes chunk) { graph.arcs.push_bytes(0, chunk); });
}

}  // namespace geoshard::cluster
