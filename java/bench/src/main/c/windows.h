/* bench.WindowCalls in C. It is part of workloads.c, whose variables it uses. */
static MPI_Win window = MPI_WIN_NULL;
static int is_locked;
static double *own_cells;

static void free_window(void) {
  if (is_locked) MPI_Win_unlock_all(window);
  if (window != MPI_WIN_NULL) MPI_Win_free(&window);
  free(own_cells);
  is_locked = 0;
  own_cells = NULL;
}

static void put_fence(void) {
  MPI_Put(out, n, DOUBLE, right, 0, n, DOUBLE, window);
  MPI_Win_fence(0, window);
}

/* Rank 1 only owns the cells. */
static void fetch_flush(void) {
  if (rank != 0) return;
  if (n == 1) MPI_Fetch_and_op(out, in, DOUBLE, right, 0, MPI_SUM, window);
  else MPI_Get_accumulate(out, n, DOUBLE, in, n, DOUBLE, right, 0, n, DOUBLE, MPI_SUM, window);
  MPI_Win_flush(right, window);
}

/* Reads back what a put has stored, for the checksum. */
static void make_window(int is_allocated, int locks) {
  double *cells;
  MPI_Aint bytes = n * sizeof(double);
  free_window();
  if (is_allocated) {
    MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, WORLD, &cells, &window);
  } else {
    own_cells = calloc(n, sizeof(double));
    MPI_Win_create(own_cells, bytes, sizeof(double), MPI_INFO_NULL, WORLD, &window);
  }
  MPI_Win_fence(0, window);
  put_fence();
  MPI_Get(in, n, DOUBLE, rank, 0, n, DOUBLE, window);
  MPI_Win_fence(locks ? MPI_MODE_NOSUCCEED : 0, window);
  if (locks) MPI_Win_lock_all(0, window);
  is_locked = locks;
}

static void fence_allocated(void) { make_window(1, 0); }
static void fence_buffer(void) { make_window(0, 0); }
static void lock_allocated(void) { make_window(1, 1); }
static void lock_buffer(void) { make_window(0, 1); }
