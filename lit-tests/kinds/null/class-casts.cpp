// Base conversions and dynamic_cast carry compiler-generated null tests; the written test is live.
struct Named { virtual ~Named(); int id; };
struct Drawable { virtual ~Drawable(); int layer; };
struct Button : Named, Drawable { int state; Drawable *self(); };
struct Shared { int refs; };
struct Panel : virtual Shared { int rows; };
void draw(Drawable *d);
void retain(Shared *s);

Drawable *Button::self() { return this; }
void press(Button *b) { b->state = 1; draw(b); }
void show(Panel *p) { p->rows = 0; retain(p); }
Button *owner(Drawable *d) { d->layer = 0; return static_cast<Button *>(d); }

int stateOf(Named *n)
{
    int id = n->id;
    if (Button *b = dynamic_cast<Button *>(n))
        return b->state;
    return id;
}

// RUN: %expect %s
