/* bench.Worker and bench.ArrayWorkloads on an MPI library in C: the same calls and data. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define DOUBLE MPI_DOUBLE
#define IGNORE MPI_STATUS_IGNORE
enum { WINDOW = 64, STRIDE = 5, TAG = 1, UNSENT_TAG = WINDOW };
static int rank, size, left, right, n, *counts, *offsets;
static double *out, *in;
static MPI_Request requests[WINDOW];
static MPI_Datatype layout;
static MPI_Op addition;
static MPI_Comm ring;

static void put(void) { MPI_Send(out, n, DOUBLE, right, TAG, WORLD); }
static void get(void) { MPI_Recv(in, n, DOUBLE, left, TAG, WORLD, IGNORE); }

static void pingpong(void) {
  if (rank == 0) put();
  get();
  if (rank == 1) MPI_Send(in, n, DOUBLE, right, TAG, WORLD);
}

static void ssend(void) {
  if (rank == 1) get();
  MPI_Ssend(out, n, DOUBLE, right, TAG, WORLD);
  if (rank == 0) get();
}

static void probe(void) {
  MPI_Status found;
  int count;
  if (rank == 0) put();
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found);
  MPI_Get_count(&found, DOUBLE, &count);
  MPI_Recv(in, count, DOUBLE, found.MPI_SOURCE, found.MPI_TAG, WORLD, IGNORE);
  if (rank == 1) put();
}

static void poll(void) {
  int done = 0;
  if (rank == 0) put();
  MPI_Irecv(in, n, DOUBLE, left, TAG, WORLD, requests);
  while (!done) MPI_Test(requests, &done, IGNORE);
  if (rank == 1) put();
}

static void end_window(void) {
  if (rank == 0) MPI_Recv(in, 0, DOUBLE, 1, TAG, WORLD, IGNORE);
  else MPI_Send(out, 0, DOUBLE, 0, TAG, WORLD);
}

static void stream(void) {
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0) MPI_Isend(out + i * n, n, DOUBLE, 1, TAG, WORLD, requests + i);
    else MPI_Irecv(in + i * n, n, DOUBLE, 0, TAG, WORLD, requests + i);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  end_window();
}

static void waitany(void) {
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0) MPI_Send(out + i * n, n, DOUBLE, 1, i * 27 % WINDOW, WORLD);
    else MPI_Irecv(in + i * n, n, DOUBLE, 0, i, WORLD, requests + i);
  }
  for (int i = 0, which; rank == 1 && i < WINDOW; i++) {
    MPI_Waitany(WINDOW, requests, &which, IGNORE);
  }
  end_window();
}

static void halo(void) {
  MPI_Irecv(in, n, DOUBLE, left, TAG, WORLD, requests);
  MPI_Irecv(in + n, n, DOUBLE, right, TAG + 1, WORLD, requests + 1);
  MPI_Isend(out, n, DOUBLE, right, TAG, WORLD, requests + 2);
  MPI_Isend(out + n, n, DOUBLE, left, TAG + 1, WORLD, requests + 3);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void exchange(int count, MPI_Datatype type) {
  MPI_Sendrecv(out, count, type, right, TAG, in, count, type, left, TAG, WORLD, IGNORE);
}

static void make_persistent(void) {
  MPI_Recv_init(in, n, DOUBLE, left, TAG, WORLD, requests);
  MPI_Send_init(out, n, DOUBLE, right, TAG, WORLD, requests + 1);
}

static void persistent(void) {
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void make_indexed(void) {
  int blocks = n / 2, *lengths = malloc(n * sizeof(int)), *starts = lengths + blocks;
  for (int i = 0; i < blocks; i++) {
    lengths[i] = 1 + (i + 1) % 3;
    starts[i] = i * STRIDE + i % 2;
  }
  MPI_Type_indexed(blocks, lengths, starts, DOUBLE, &layout);
  MPI_Type_commit(&layout);
  free(lengths);
}

static void make_column(void) {
  MPI_Type_vector(n, 1, STRIDE, DOUBLE, &layout);
  MPI_Type_commit(&layout);
}

static void iprobe(void) {
  int found;
  MPI_Iprobe(MPI_ANY_SOURCE, UNSENT_TAG, WORLD, &found, IGNORE);
}

static void split(void) {
  MPI_Comm half;
  MPI_Comm_split(WORLD, rank % 2, rank, &half);
  MPI_Comm_free(&half);
}

static void bcast(void) {
  MPI_Bcast(out, n, DOUBLE, 0, WORLD);
  MPI_Bcast(out + n, n, DOUBLE, size - 1, WORLD);
}

static void scattergatherv(void) {
  MPI_Scatterv(out, counts, offsets, DOUBLE, in, n, DOUBLE, 0, WORLD);
  MPI_Gatherv(in, n, DOUBLE, out + size * n, counts, offsets, DOUBLE, 0, WORLD);
}

static void alltoallv(void) {
  MPI_Alltoallv(out, counts, offsets, DOUBLE, in, counts, offsets, DOUBLE, WORLD);
}

static void add(void *from, void *to, int *count, MPI_Datatype *type) {
  const double *restrict terms = from;
  double *restrict sums = to;
  for (int i = 0, length = *count; i < length; i++) sums[i] += terms[i];
}

static void sendrecv(void) { exchange(n, DOUBLE); }
static void derived(void) { exchange(1, layout); }

static void replace(void) {
  MPI_Sendrecv_replace(out, n, DOUBLE, right, TAG, left, TAG, WORLD, IGNORE);
}

static void barrier(void) { MPI_Barrier(WORLD); }
static void reduce(void) { MPI_Reduce(out, in, n, DOUBLE, MPI_SUM, 0, WORLD); }
static void allreduce(void) { MPI_Allreduce(out, in, n, DOUBLE, MPI_SUM, WORLD); }
static void userop(void) { MPI_Allreduce(out, in, n, DOUBLE, addition, WORLD); }

static void maxloc(void) {
  MPI_Allreduce(out, in, n / 2, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, WORLD);
}

static void inplace(void) { MPI_Allreduce(MPI_IN_PLACE, out, n, DOUBLE, MPI_MAX, WORLD); }
static void scan(void) { MPI_Scan(out, in, n, DOUBLE, MPI_SUM, WORLD); }
static void reducescatter(void) { MPI_Reduce_scatter(out, in, counts, DOUBLE, MPI_SUM, WORLD); }
static void allgather(void) { MPI_Allgather(out, n, DOUBLE, in, n, DOUBLE, WORLD); }
static void allgatherv(void) { MPI_Allgatherv(out, n, DOUBLE, in, counts, offsets, DOUBLE, WORLD); }
static void alltoall(void) { MPI_Alltoall(out, n, DOUBLE, in, n, DOUBLE, WORLD); }

static void ibarrier(void) {
  MPI_Ibarrier(WORLD, requests);
  MPI_Wait(requests, IGNORE);
}

static void iallreduce(void) {
  MPI_Iallreduce(out, in, n, DOUBLE, MPI_SUM, WORLD, requests);
  MPI_Wait(requests, IGNORE);
}

static void make_ring(void) {
  int sources[] = {right, left}, destinations[] = {left, right}, weights[] = {1, 1};
  MPI_Dist_graph_create_adjacent(
      WORLD, 2, sources, weights, 2, destinations, weights, MPI_INFO_NULL, 0, &ring);
}

static void neighbours(void) { MPI_Neighbor_alltoall(out, n, DOUBLE, in, n, DOUBLE, ring); }

static void ineighbours(void) {
  MPI_Ineighbor_alltoall(out, n, DOUBLE, in, n, DOUBLE, ring, requests);
  MPI_Wait(requests, IGNORE);
}

#include "windows.h"

/* A buffer holds `blocks` times n doubles, and `blocks_per_rank` times n more for each rank. */
#include "files.c"

static const struct workload {
  const char *name;
  void (*step)(void);
  int blocks, blocks_per_rank;
  void (*set_up)(void);
} workloads[] = {
    {"writecyclic", write_all, 1, 0, open_cyclic},
    {"writesquare", write_all, 1, 0, open_square},
    {"pingpong", pingpong, 1},
    {"ssend", ssend, 1},
    {"probe", probe, 1},
    {"poll", poll, 1},
    {"stream", stream, WINDOW},
    {"waitany", waitany, WINDOW},
    {"halo", halo, 2},
    {"sendrecv", sendrecv, 1},
    {"replace", replace, 1},
    {"persistent", persistent, 1, 0, make_persistent},
    {"indexed", derived, STRIDE, 0, make_indexed},
    {"column", derived, STRIDE, 0, make_column},
    {"iprobe", iprobe, 1},
    {"barrier", barrier, 1},
    {"split", split, 1},
    {"bcast", bcast, 2},
    {"reduce", reduce, 1},
    {"allreduce", allreduce, 1},
    {"userop", userop, 1},
    {"maxloc", maxloc, 1},
    {"inplace", inplace, 1},
    {"scan", scan, 1},
    {"reducescatter", reducescatter, 0, 1},
    {"scattergatherv", scattergatherv, 0, 2},
    {"allgather", allgather, 0, 1},
    {"allgatherv", allgatherv, 0, 1},
    {"alltoall", alltoall, 0, 1},
    {"alltoallv", alltoallv, 0, 1},
    {"putfence", put_fence, 1, 0, fence_allocated},
    {"putfence-buffer", put_fence, 1, 0, fence_buffer},
    {"fetchflush", fetch_flush, 1, 0, lock_allocated},
    {"fetchflush-buffer", fetch_flush, 1, 0, lock_buffer},
    {"ibarrier", ibarrier, 1},
    {"iallreduce", iallreduce, 1},
    {"neighbours", neighbours, 2, 0, make_ring},
    {"ineighbours", ineighbours, 2, 0, make_ring},
};

static const struct workload *find(const char *name) {
  for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
    if (strcmp(workloads[i].name, name) == 0) return workloads + i;
  }
  fprintf(stderr, "there is no workload %s\n", name);
  exit(1);
}

/* Takes one step on fresh buffers, and returns the checksum of all ranks. */
static double prepare(const struct workload *workload, int bytes) {
  n = bytes / 8;
  int length = n * (workload->blocks + workload->blocks_per_rank * size) + 1;
  free(out);
  free(in);
  out = malloc(length * sizeof(double));
  in = calloc(length, sizeof(double));
  for (int i = 0; i < length; i++) out[i] = 1 + (i + 5 * rank) % 13;
  for (int i = 0; i < size; i++) {
    counts[i] = n;
    offsets[i] = i * n;
  }
  if (workload->set_up) workload->set_up();
  workload->step();
  double own = 0, total;
  for (int i = 0; i < length; i++) own += (3 * in[i] + out[i]) * (1 + i % 17) * (1 + rank);
  MPI_Allreduce(&own, &total, 1, DOUBLE, MPI_SUM, WORLD);
  return total;
}

static double time_steps(void (*step)(void), int steps) {
  barrier();
  barrier();
  double start = MPI_Wtime();
  while (steps-- > 0) step();
  barrier();
  return MPI_Wtime() - start;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  counts = malloc(2 * size * sizeof(int));
  offsets = counts + size;
  MPI_Op_create(add, 1, &addition);
  char path[4096], line[128], name[64];
  snprintf(path, sizeof path, "%s/%d", argv[1], rank);
  FILE *orders = fopen(path, "r");
  if (!orders) {
    perror(path);
    return 1;
  }
  const struct workload *current = NULL;
  while (fgets(line, sizeof line, orders)) {
    int amount;
    double answer;
    if (sscanf(line, "prepare %63[^/]/%d", name, &amount) == 2) {
      current = find(name);
      answer = prepare(current, amount);
    } else {
      answer = time_steps(current->step, atoi(line + strlen("time ")));
    }
    if (rank == 0) {
      printf("answer %.17g\n", answer);
      fflush(stdout);
    }
  }
  free_window();
  return MPI_Finalize();
}
