/* The workloads of bench.Workloads, on a native MPI library.
 * Each argument is NAME/BYTES. For each it prints that and the microseconds per operation. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { BATCHES = 7, WINDOW = 64, ROW = 64 };
static const double BATCH_SECONDS = 0.01, WARM_SECONDS = 0.05;
static int rank, size, n, turn;
static double *out, *in;
static volatile double sink;
static MPI_Datatype column_type;

static void bounce(void *from, void *to, int count, MPI_Datatype type, int source) {
  if (rank == 0) MPI_Send(from, count, type, 1, 1, WORLD);
  MPI_Recv(to, count, type, source, 1, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(to, count, type, 0, 1, WORLD);
}

static void pingpong(void) { bounce(out, in, n, MPI_DOUBLE, 1 - rank); }
static void any_source(void) { bounce(out, in, n, MPI_DOUBLE, MPI_ANY_SOURCE); }
static void odd(void) { bounce((char *)out + 3, (char *)in + 5, 8 * n - 1, MPI_BYTE, 1 - rank); }
static void column(void) { bounce(out, in, 1, column_type, 1 - rank); }

static void touch(void) {
  for (int sender = 0; sender < 2; sender++) {
    if (rank == sender) {
      turn++;
      for (int i = 0; i < n; i++) out[i] = turn;
      MPI_Send(out, n, MPI_DOUBLE, 1 - rank, 1, WORLD);
    } else {
      MPI_Recv(in, n, MPI_DOUBLE, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
      double sum = 0;
      for (int i = 0; i < n; i += 8) sum += in[i];
      sink = sum;
    }
  }
}

static void stream(void) {
  MPI_Request requests[WINDOW];
  MPI_Status statuses[WINDOW];
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0) MPI_Isend(out + i * n, n, MPI_DOUBLE, 1, 2, WORLD, &requests[i]);
    else MPI_Irecv(in + i * n, n, MPI_DOUBLE, 0, 2, WORLD, &requests[i]);
  }
  MPI_Waitall(WINDOW, requests, statuses);
  if (rank == 0) MPI_Recv(in, 0, MPI_DOUBLE, 1, 3, WORLD, MPI_STATUS_IGNORE);
  else MPI_Send(out, 0, MPI_DOUBLE, 0, 3, WORLD);
}

static void halo(void) {
  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(in, n, MPI_DOUBLE, left, 4, WORLD, &requests[0]);
  MPI_Irecv(in + n, n, MPI_DOUBLE, right, 5, WORLD, &requests[1]);
  MPI_Isend(out, n, MPI_DOUBLE, right, 4, WORLD, &requests[2]);
  MPI_Isend(out + n, n, MPI_DOUBLE, left, 5, WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
}

static void barrier(void) { MPI_Barrier(WORLD); }
static void allreduce(void) { MPI_Allreduce(out, in, n, MPI_DOUBLE, MPI_SUM, WORLD); }
static void reduce(void) { MPI_Reduce(out, in, n, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
static void bcast(void) { MPI_Bcast(rank == 0 ? out : in, n, MPI_DOUBLE, 0, WORLD); }
static void bcast_in_turn(void) { MPI_Bcast(out, n, MPI_DOUBLE, turn = (turn + 1) % size, WORLD); }
static void allgather(void) { MPI_Allgather(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, WORLD); }
static void alltoall(void) { MPI_Alltoall(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, WORLD); }

static const struct workload {
  const char *name;
  void (*step)(void);
  int operations, blocks;
} WORKLOADS[] = {
    {"pingpong", pingpong, 2, 1},   {"any-source", any_source, 2, 1},
    {"odd-offset", odd, 2, 1},      {"touched", touch, 2, 1},
    {"column", column, 2, ROW},     {"stream", stream, WINDOW, WINDOW},
    {"halo", halo, 1, 2},           {"barrier", barrier, 1, 1},
    {"allreduce", allreduce, 1, 1}, {"reduce", reduce, 1, 1},
    {"bcast", bcast, 1, 1},         {"bcast-in-turn", bcast_in_turn, 1, 1},
    {"allgather", allgather, 1, 1}, {"alltoall", alltoall, 1, 1},
};

static double batch(void (*step)(void), int steps) {
  MPI_Barrier(WORLD);
  double start = MPI_Wtime();
  for (int i = 0; i < steps; i++) step();
  MPI_Barrier(WORLD);
  double seconds = MPI_Wtime() - start;
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, WORLD);
  return seconds;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double measure(const struct workload *workload) {
  size_t length = (size_t)n * (workload->blocks > size ? workload->blocks : size) + 1;
  out = malloc(8 * length);
  in = malloc(8 * length);
  for (size_t i = 0; i < length; i++) in[i] = out[i] = i + 1;
  MPI_Type_vector(n, 1, ROW, MPI_DOUBLE, &column_type);
  MPI_Type_commit(&column_type);
  turn = 0;
  int steps = 1;
  for (double warm = 0; warm < WARM_SECONDS;) {
    double seconds = batch(workload->step, steps);
    warm += seconds;
    if (seconds < BATCH_SECONDS) steps *= 2;
  }
  double times[BATCHES];
  for (int i = 0; i < BATCHES; i++) times[i] = batch(workload->step, steps);
  qsort(times, BATCHES, sizeof *times, ascending);
  MPI_Type_free(&column_type);
  free(out);
  free(in);
  return times[BATCHES / 2] * 1e6 / steps / workload->operations;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  for (int arg = 1; arg < argc; arg++) {
    size_t name_length = strcspn(argv[arg], "/");
    const struct workload *found = NULL;
    for (size_t i = 0; i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
      const char *name = WORKLOADS[i].name;
      if (strlen(name) == name_length && !strncmp(name, argv[arg], name_length)) {
        found = &WORKLOADS[i];
      }
    }
    if (!found || !argv[arg][name_length]) {
      fprintf(stderr, "%s is not NAME/BYTES of a workload\n", argv[arg]);
      MPI_Abort(WORLD, 2);
    }
    n = atoi(argv[arg] + name_length + 1) / 8;
    double micros = measure(found);
    if (rank == 0) printf("%s %.4f\n", argv[arg], micros);
  }
  MPI_Finalize();
  return 0;
}
