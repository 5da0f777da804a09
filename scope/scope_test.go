package scope

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

// fixed gives every user the same place.
type fixed struct {
	member             Member
	subtree            Depts
	memberErr, treeErr error
}

func (f *fixed) Member(context.Context, weft.Caller) (Member, error) { return f.member, f.memberErr }
func (f *fixed) Subtree(context.Context, int64) (Depts, error)       { return f.subtree, f.treeErr }

var anyRole = Options{Dept: "d", User: "u", Perm: []string{AnyPerm}}

func ruleOver(t testing.TB, d Directory, o Options) (*Rule, context.Context) {
	t.Helper()
	rule, err := New(wefttest.New(t, Use(d)), o)
	if err != nil {
		t.Fatal(err)
	}
	return rule, weft.WithCaller(t.Context(), weft.Caller{User: "7"})
}

func span(from, n int64) Depts {
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = from + int64(i)
	}
	return NewDepts(ids...)
}

func TestRolesCombineIntoOneCondition(t *testing.T) {
	role := func(k Kind, perms ...string) Role { return Role{Kind: k, Perms: perms, Depts: NewDepts(9, 0, 8, 9)} }
	both := Options{Dept: "d", User: "u", Perm: []string{"p", " q"}}
	for _, c := range []struct {
		o      Options
		member Member
		want   string
	}{
		{both, Member{}, "(1 = 0) []"},
		{both, Member{2, []Role{role(OwnRows, "p"), role(AllRows, "q")}}, "(1 = 1) []"},
		{both, Member{2, []Role{role(OwnDept, "p"), role(AllRows, "other"), role(0, "other")}}, "(d IN ($3)) [2]"},
		{both, Member{2, []Role{role(OwnRows, "*:*:*")}}, "(u = $3) [7]"},
		{both, Member{2, []Role{role(OwnDeptBelow, "p"), role(ChosenDepts, "q"), role(OwnRows, "p")}}, "(d IN ($3, $4, $5, $6) OR u = $7) [2 3 8 9 7]"},
		{both, Member{0, []Role{role(OwnDept, "p"), role(OwnDeptBelow, "p")}}, "(1 = 0) []"},
		{anyRole, Member{2, []Role{role(OwnDept)}}, "(d IN ($3)) [2]"},
		{Options{Dept: "d", Perm: both.Perm}, Member{2, []Role{role(OwnRows, "p")}}, "(1 = 0) []"},
		{Options{User: "u", Perm: both.Perm}, Member{2, []Role{role(OwnDept, "p")}}, "(1 = 0) []"},
	} {
		rule, ctx := ruleOver(t, &fixed{member: c.member, subtree: NewDepts(2, 3)}, c.o)
		s, err := rule.Resolve(ctx)
		where, args := s.Where(dialect.Postgres, "first", "second")
		if got := fmt.Sprint(where, " ", args[2:]); got != c.want || err != nil {
			t.Errorf("%+v: got %s, %v; want %s", c.member, got, err, c.want)
		}
	}
}

func TestDoubtGivesAnErrorAndNoRows(t *testing.T) {
	down := errors.New("down")
	for _, d := range []*fixed{
		{member: Member{2, []Role{{Kind: AllRows}}}, memberErr: down},
		{member: Member{2, []Role{{Kind: OwnRows}, {Kind: OwnDeptBelow}}}, treeErr: down},
		{member: Member{2, []Role{{Kind: AllRows}, {Kind: 6}}}},
		{member: Member{2, []Role{{}}}},
	} {
		rule, ctx := ruleOver(t, d, anyRole)
		s, err := rule.Resolve(ctx)
		if where, _ := s.Where(dialect.MySQL); err == nil || where != "(1 = 0)" || s.Contains(2, "7") || s.Contains(0, "") {
			t.Errorf("%+v: got %s, %v", d, where, err)
		}
	}
}

func TestFingerprintsAreEqualExactlyWhenScopesAre(t *testing.T) {
	d, random := &fixed{}, rand.New(rand.NewPCG(1, 2))
	rule, ctx := ruleOver(t, d, anyRole)
	scopes, prints := map[string]string{}, map[string]string{}
	for range 2000 {
		d.member = Member{Dept: random.Int64N(4)}
		d.subtree = NewDepts(d.member.Dept, 12)
		for range random.IntN(4) {
			d.member.Roles = append(d.member.Roles, Role{Kind: Kind(1 + random.IntN(5)), Depts: NewDepts(random.Int64N(4), random.Int64N(4))})
		}
		s, err := rule.Resolve(weft.WithCaller(ctx, weft.Caller{User: fmt.Sprint(random.IntN(3))}))
		if err != nil {
			t.Fatal(err)
		}
		text, fingerprint := fmt.Sprint(s.Where(dialect.SQLite)), s.fingerprint()
		if old, ok := scopes[fingerprint]; ok && old != text {
			t.Fatalf("%s and %s share a fingerprint", old, text)
		}
		if old, ok := prints[text]; ok && old != fingerprint {
			t.Fatalf("%s has two fingerprints", text)
		}
		scopes[fingerprint], prints[text] = text, fingerprint
	}
}

func TestColumnsMustBeNames(t *testing.T) {
	for _, name := range []string{"dept_id", "d.dept_id", "s.d.DeptId", `"d"."dept id"`, "`user`", "t.user", "部门"} {
		if err := checkColumn("dept", name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{"1", "a b", "a OR 1=1", "a;", "a--", "a.", `"a`, `"a?"`, `"a"b"`, "a\n", "a.b.c.d", "TRUE", "user"} {
		if checkColumn("dept", name) == nil {
			t.Errorf("%q is accepted", name)
		}
	}
	if c := column("`d`.\"id\""); c.in(dialect.Postgres) != `"d"."id"` || c.in(dialect.MySQL) != "`d`.`id`" {
		t.Error(c.in(dialect.Postgres), c.in(dialect.MySQL))
	}
}

func TestSetupFaultsAreReportedTogether(t *testing.T) {
	_, err := New(wefttest.New(t), Options{})
	for _, want := range []string{"scope.Use", "no column", "perm=*"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestPermissionsComeFromAuth(t *testing.T) {
	directory := &fixed{member: Member{2, []Role{{Kind: AllRows, Perms: []string{"a", "own"}}, {Kind: OwnDept, Perms: []string{"b", "c"}}}}}
	caller := weft.Caller{User: "7", Roles: []string{"x"}, Perms: []string{"a", "b", "c"}}
	for want, own := range map[string][]string{"(d IN (?))": nil, "(1 = 1)": {"own"}} {
		var chain weftgen.Chain[weft.Func[struct{}, string]]
		w := weftgen.NewWeaver(new(struct{}), wefttest.New(t, Use(directory)))
		m := weftgen.NewSite(w, "List", weftgen.Wrap[struct{}, string], func(ctx context.Context, _ struct{}) (string, error) {
			s, err := From(ctx)
			condition, _ := s.Expr(dialect.SQLite)
			return condition, err
		})
		for _, o := range []auth.Options{{Perm: []string{"a", " b"}}, {Role: []string{"x"}}, {Perm: []string{"c"}}} {
			if w.Begin("auth", auth.Stage, "") {
				w.End(auth.Aspect[struct{}, string](m, o))
			}
		}
		if w.Begin("scope", Stage, "") {
			w.End(Aspect(m, Options{Dept: "d", Perm: own}))
		}
		chain.Bind(w)
		weaveErr := w.Finish()
		if got, err := chain.Func("List")(weft.WithCaller(t.Context(), caller), struct{}{}); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, errors.Join(weaveErr, err), want)
		}
	}
}

func TestDeptsCannotBeChanged(t *testing.T) {
	ids := []int64{3, 1}
	d := NewDepts(ids...)
	ids[0], d.IDs()[0] = 5, 5
	if !slices.Equal(d.IDs(), []int64{1, 3}) || d.JSON() != "[1,3]" || NewDepts(0).JSON() != "[]" {
		t.Error(d.IDs(), d.JSON())
	}
}

// BenchmarkResolve merges two sets, takes the fingerprint and builds the condition.
func BenchmarkResolve(b *testing.B) {
	for _, n := range []int64{1000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			roles := []Role{{Kind: OwnDeptBelow}, {Kind: ChosenDepts, Depts: span(n/2, n)}}
			rule, ctx := ruleOver(b, &fixed{member: Member{1, roles}, subtree: span(1, n)}, anyRole)
			for b.Loop() {
				s, _ := rule.Resolve(ctx)
				s.fingerprint()
				s.Where(dialect.MySQL)
			}
		})
	}
}
