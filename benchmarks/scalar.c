/* The baseline: a lazy scalar interpreter of prefix trees, one board at a time.
 *
 * It is written to be fast in the usual ways: a leaf is a table look-up and costs no call, the branch not
 * taken is jumped over in one step, and the board is a grid with walls. Symbols are defined by the caller.
 */
#include <stdint.h>
#include <string.h>

enum { CLEAR, BOX, WALL, STRIDE = 16 };

typedef struct {
    const uint8_t *nodes;
    const int32_t *next; /* For each node, the one after its subtree. */
    int adf, top, step, call, stirred;
    uint32_t key;
    uint8_t leaves[FIRST_FUNCTION], memory[FIRST_INPUT];
} Agent;

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (bits ^ bits >> 31) >> 1;
}

static uint16_t hash(uint16_t number) {
    number *= 0x88B5u;
    return (uint16_t)(number ^ number >> 7) * 0xDB2Du;
}

static int draw(Agent *agent, int node) {
    if (agent->stirred < 0) agent->stirred = hash(hash(agent->key ^ mix(agent->step)) + (agent->key >> 16));
    uint64_t use = node + 1 + 65536 * agent->call;
    uint32_t salt = mix((use << 32) + agent->step);
    return (uint16_t)((agent->stirred ^ salt) * (salt >> 16 | 1)) * (agent->top + 1) >> 16;
}

static int apply(Agent *agent, int node);

static inline int value(Agent *agent, int node) {
    int symbol = agent->nodes[node];
    return symbol >= FIRST_FUNCTION || symbol == RANDOM ? apply(agent, node) : agent->leaves[symbol];
}

static int apply(Agent *agent, int node) {
    int x, y, old, first = node + 1;
#define BOTH x = value(agent, first), y = value(agent, agent->next[first])
    switch (agent->nodes[node]) {
    case NOT: return !value(agent, first);
    case READ: return agent->memory[value(agent, first)];
    case OR: BOTH; return x > y ? x : y;
    case LESS: BOTH; return x < y;
    case EQ: BOTH; return x == y;
    case ADD: BOTH; return x + y < agent->top ? x + y : agent->top;
    case SUB: BOTH; return x > y ? x - y : 0;
    case WRITE: BOTH; old = agent->memory[y]; agent->memory[y] = x; return old;
    case IF:
        y = agent->next[first];
        return value(agent, value(agent, first) ? y : agent->next[y]);
    case ADF:
        BOTH;
        agent->leaves[PARAMETER1] = x, agent->leaves[PARAMETER2] = y, agent->call = node + 1;
        x = value(agent, agent->adf);
        agent->call = 0;
        return x;
    default: return draw(agent, node);
    }
}

static int play(Agent *agent, const uint8_t *board, int square, int heading, int size, int steps) {
    static const int step_by_heading[] = {-STRIDE, 1, STRIDE, -1};
    uint8_t grid[STRIDE * STRIDE], *sensors = agent->leaves + FIRST_INPUT;
    memcpy(grid, board, sizeof grid);
    memset(agent->memory, 0, sizeof agent->memory);
    for (agent->step = 0; agent->step < steps; agent->step++) {
        int ahead = step_by_heading[heading], right = step_by_heading[(heading + 1) & 3];
        uint8_t *here = grid + square;
        sensors[0] = here[ahead - right], sensors[1] = here[ahead], sensors[2] = here[ahead + right];
        sensors[3] = here[-right], sensors[4] = here[right];
        sensors[5] = here[-ahead - right], sensors[6] = here[-ahead], sensors[7] = here[right - ahead];
        agent->stirred = -1;
        int thrice = 3 * value(agent, 0);
        if (thrice > agent->top) {
            heading = (heading + (thrice >= 2 * (agent->top + 1) ? 1 : 3)) & 3;
            continue;
        }
        if (here[ahead] == BOX && here[2 * ahead] == CLEAR) here[ahead] = CLEAR, here[2 * ahead] = BOX;
        if (here[ahead] == CLEAR) square += ahead;
    }
    int points = 0;
    for (int i = 1; i <= size; i++)
        points += grid[STRIDE + i] + grid[size * STRIDE + i] + grid[i * STRIDE + 1] + grid[i * STRIDE + size];
    return points;
}

/* Fill points[program][start]. The arrays are the engine's own; `next` and `grids` are working space. */
void score(const uint8_t *nodes, const int64_t *bounds, int32_t *next, const uint8_t *starts, uint8_t *grids,
           uint8_t *points, int programs, int count, int boxes, int size, int steps, int memory_size) {
#define SQUARE(number) (((number) / size + 1) * STRIDE + (number) % size + 1)
    uint32_t keys[count];
    for (int s = 0; s < count; s++) {
        const uint8_t *start = starts + s * (2 + boxes);
        uint8_t *grid = memset(grids + s * STRIDE * STRIDE, WALL, STRIDE * STRIDE);
        uint64_t key = mix(0) + 4 * start[0] + start[1];
        for (int i = 0; i < size * size; i++) grid[SQUARE(i)] = CLEAR;
        for (int i = 0; i < boxes; i++) grid[SQUARE(start[2 + i])] = BOX, key += mix(start[2 + i] + 1);
        keys[s] = mix(key);
    }
    Agent agent = {.next = next, .top = memory_size - 1};
    for (int i = 0; i < memory_size; i++) agent.leaves[i] = i;
    for (int p = 0; p < programs; p++) {
        agent.nodes = nodes + bounds[2 * p];
        agent.adf = bounds[2 * p + 1] - bounds[2 * p];
        for (int node = bounds[2 * p + 2] - bounds[2 * p] - 1; node >= 0; node--) {
            int symbol = agent.nodes[node], end = node + 1;
            for (int arity = (symbol >= NOT) + (symbol >= OR) + (symbol == IF); arity; arity--) end = next[end];
            next[node] = end;
        }
        for (int s = 0; s < count; s++) {
            const uint8_t *start = starts + s * (2 + boxes);
            agent.key = keys[s];
            *points++ = play(&agent, grids + s * STRIDE * STRIDE, SQUARE(start[0]), start[1], size, steps);
        }
    }
}
