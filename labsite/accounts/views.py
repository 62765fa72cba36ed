from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from labsite.accounts.owner import user_for


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token")
    if token and (user := user_for(token)):
        login(request, user)
    if request.user.is_authenticated:
        return redirect("home")
    return render(request, "accounts/sign_in.html", {"refused": bool(token)}, status=403 if token else 200)
